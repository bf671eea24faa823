"""Pretrained models, on tiny networks with random weights."""

import numpy as np
import pytest
from PIL import Image

import lif

transformers = pytest.importorskip("transformers", reason="needs the learned extra")
torch = pytest.importorskip("torch")


def saved(folder, kind="vit", seed=0):
    torch.manual_seed(seed)
    if kind == "vit":
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        model = transformers.ViTModel(transformers.ViTConfig(image_size=32, **sizes))
    else:
        config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
        model = transformers.ResNetModel(config)
    processor = transformers.ViTImageProcessor(
        size={"height": 32, "width": 32}, image_std=[0.3] * 3
    )
    model.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor


@pytest.mark.parametrize("kind", ["vit", "resnet"])
def test_features_are_the_model_s_own_in_any_batch(kind, demo, tmp_path):
    model, processor = saved(tmp_path, kind)
    (found,) = lif.extract(demo[::12], f"hf:{tmp_path}").values()
    with torch.no_grad():
        outputs = model(**processor(Image.open(demo.paths[24]), return_tensors="pt"))
    expected = outputs.last_hidden_state[0, 0] if kind == "vit" else outputs.pooler_output.ravel()
    ours = found[2][0, : len(expected)]
    np.testing.assert_allclose(ours / np.linalg.norm(ours), expected / expected.norm(), atol=1e-5)


def test_other_weights_are_never_taken_for_the_old(demo, tmp_path):
    saved(folder := tmp_path / "network")
    data, name = demo[:120:10], f"hf:{folder}"
    before = lif.extract(data, name)[name][0]
    lif.train(data, name).save(tmp_path / "model.lif")
    saved(folder, seed=1)
    assert np.abs(lif.extract(data, name)[name][0] - before).max() > 0.01
    with pytest.raises(lif.LifError, match="have changed: they are not the revision"):
        lif.load_model(tmp_path / "model.lif").classify(data)

"""VLFeat's Hessian-Laplace and SIFT through ctypes, with the settings of its `vl_covdet`."""

import ctypes as c
from ctypes.util import find_library

import numpy as np

LIBRARY = find_library("vl")
HESSIAN_LAPLACE = 3
RESOLUTION, EXTENT, SMOOTHING = 15, 7.5, 1.0
SIDE = 2 * RESOLUTION + 1


class Frame(c.Structure):
    _fields_ = [(name, c.c_float) for name in ("x", "y", "a11", "a12", "a21", "a22")]


class Feature(c.Structure):
    _fields_ = [("frame", Frame), ("scores", c.c_float * 4)]


class VLFeat:
    def __init__(self, peak_threshold: float) -> None:
        self.threshold, self.vl = peak_threshold, c.CDLL(LIBRARY)
        self.vl.vl_covdet_new.restype = self.vl.vl_sift_new.restype = c.c_void_p
        self.vl.vl_covdet_get_features.restype = c.POINTER(Feature)
        self.sift = c.c_void_p(self.vl.vl_sift_new(16, 16, 1, 3, 0))

    def __call__(self, grey: np.ndarray) -> np.ndarray:
        vl, size, double = self.vl, c.c_size_t, c.c_double
        pixels = grey.astype(np.float32) / 255
        detector = c.c_void_p(vl.vl_covdet_new(HESSIAN_LAPLACE))
        vl.vl_covdet_set_first_octave(detector, c.c_longlong(0))
        vl.vl_covdet_set_peak_threshold(detector, double(self.threshold))
        vl.vl_covdet_put_image(detector, pixels.ctypes, size(grey.shape[1]), size(grey.shape[0]))
        vl.vl_covdet_detect(detector)
        vl.vl_covdet_extract_orientations(detector)
        features = vl.vl_covdet_get_features(detector)
        vectors = np.empty((vl.vl_covdet_get_num_features(detector), 128), np.float32)
        patch, polar = (c.c_float * SIDE**2)(), (c.c_float * (2 * SIDE**2))()
        sigma = EXTENT / (3 * 5 / 2) / (EXTENT / RESOLUTION)
        geometry = size(RESOLUTION), double(EXTENT), double(SMOOTHING)
        strides = size(2), size(2 * SIDE), patch, size(SIDE), size(SIDE), size(SIDE)
        place = SIDE, SIDE, double(RESOLUTION), double(RESOLUTION), double(sigma), double(0)
        angles, first = c.byref(polar, 4), vectors.ctypes.data
        for i in range(len(vectors)):
            vl.vl_covdet_extract_patch_for_frame(detector, patch, *geometry, features[i].frame)
            vl.vl_imgradient_polar_f(polar, angles, *strides)
            vl.vl_sift_calc_raw_descriptor(self.sift, polar, c.c_void_p(first + 512 * i), *place)
        vl.vl_covdet_delete(detector)
        return vectors

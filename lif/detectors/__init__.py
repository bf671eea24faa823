from lif.detectors.hessian_laplace import HessianLaplace

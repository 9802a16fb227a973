"""Each shipped vector is a test on each board: host and qemu-m4, unless --hil-board says more."""

pytest_plugins = ["tflm_hil_pytest", "pytester"]


def pytest_configure(config):
    config.addinivalue_line("hil_vectors", config.rootpath / "vectors")

"""What tests need of the machine that they run on."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT.parent / "shared" / "models"


def lacking(reason):
    """Skip on a desk. CI installs every tool, so there a gap is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need_tool(name):
    return shutil.which(name) or lacking(f"{name} is not installed")


def shared_model(name):
    if not MODELS.is_dir():
        pytest.skip("the public models are absent: there is no ../shared/models")
    return MODELS / name


def tflm_library():
    """The root of a TFLM checkout, and a Cortex-M4 library built from it."""
    root, library = os.environ.get("TFLM_ROOT"), os.environ.get("TFLM_LIB")
    if not root or not library:
        pytest.skip("TFLM_ROOT and TFLM_LIB are unset, so there is no TFLM library to link")
    return Path(root), Path(library)

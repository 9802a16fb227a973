import pytest

from harness.core.errors import InputError
from harness.core.reading import require


def hint_for(path):
    with pytest.raises(InputError, match="no such file") as refusal:
        require(path)
    return refusal.value.hint


@pytest.mark.parametrize("typed", ["ksw.tflite", "KWS2.tflite", "kws.tflit", "kws"])
def test_a_mistyped_file_name_gets_the_one_that_was_meant(tmp_path, typed):
    for name in ("anomaly.tflite", "kws.tflite", "vww.tflite"):
        (tmp_path / name).touch()
    assert hint_for(tmp_path / typed) == f"Did you mean {tmp_path / 'kws.tflite'}?"


def test_a_file_that_shares_only_the_suffix_is_not_suggested(tmp_path):
    (tmp_path / "anomaly.tflite").touch()
    assert hint_for(tmp_path / "nope.tflite") == "Check the path."


def test_a_missing_folder_is_named(tmp_path):
    assert f"no folder {tmp_path / 'models'}." in hint_for(tmp_path / "models" / "kws.tflite")


def test_a_broken_link_is_not_suggested_for_itself(tmp_path):
    (tmp_path / "kws.tflite").symlink_to("gone.tflite")
    assert "a link to gone.tflite" in hint_for(tmp_path / "kws.tflite")

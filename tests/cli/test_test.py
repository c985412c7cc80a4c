import io
import tracemalloc

import pytest

from herd_hooks.cli.commands.test import LONGEST_TEXT, _read_end


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise io.UnsupportedOperation


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
@pytest.mark.parametrize("size", [0, 5, 20 * LONGEST_TEXT + 5])
def test_only_the_end_of_a_text_is_held(kind, size):
    content = bytes(size) + b"the end"
    source = kind(content)
    tracemalloc.start()
    end, (_, peak) = _read_end(source), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert end == content[-LONGEST_TEXT:]
    assert peak < 6 * LONGEST_TEXT

import json

from herd_hooks.system.saved_state import SavedState


def test_each_write_replaces_the_last_whatever_their_sizes(tmp_path):
    state = SavedState(tmp_path, "1-1")
    for size in (3000, 10, 4094, 4095, 9000, 20, 30):
        state.write("%1", json.dumps("x" * size).encode())
        assert [(pane, len(json.loads(content))) for pane, content in state.read_all()] == [("%1", size)]

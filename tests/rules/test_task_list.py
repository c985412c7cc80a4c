import pytest

from herd_hooks.errors import HerdError
from herd_hooks.rules.task_list import MAX_TASKS, parse_list

SAME = {
    "dashes": "- one\n- two\n",
    "stars and no last newline": "* one\n* two",
    "pluses": "+ one\n+ two",
    "numbers": "1. one\n2) two\n",
    "numbers set flush right": " 9. one\n10. two\n",
    "pasted bullets": "•\tone\n•\ttwo\n",
    "checkboxes": "- [ ] one\n- [x] old\n  - its part\n- [X] older\n-[ ] two\n- [ ]\n",
    "a word processor's dashes": "- one\n\u2013 two\n",
    "boxes alone": "[ ] one\n[x] old\n☑ older\n☐ two\n",
    "no space after a box": "- [ ]one\n- [x]old\n- two\n",
    "struck through": "- one\n- ~~old~~\n- [ ] ~~older~~\n- two\n",
    "a title and prose": "# Tonight\nFor the shop:\n\n- one\n\n\n## Later\n\nIf there is time.\n- two\n\nThanks!\n",
    "Windows": "\ufeff- one\r\n- two\r\n",
    "an old Mac": "- one\r- two\r",
    "all indented": "    - one\n    - two\n",
    "spaces at the ends": "-   one  \n \n-\u00a0two\t\n",
    "colours": "\x1b[1m- one\x1b[m\n- \x1b[32mtwo\x1b[m\n",
    "front matter": "---\ntags:\n  - work\n---\n- one\n* * *\n- two\n",
    "comments and examples": "<!--\n- not this\n-->\n```\n- nor this\n```\n- one\n<!-- - old -->\n- two",
}


@pytest.mark.parametrize("content", SAME.values(), ids=list(SAME))
def test_a_list_is_read_as_people_save_it(content):
    assert parse_list(content) == ["one", "two"]


def test_an_item_keeps_its_indented_and_wrapped_lines():
    content = "1. one\n   - part\n     - sub\n\n   ```\n   - code\n   ```\n2. two, and\nwrapped\n\n- [link](x)\n\ttab"
    assert parse_list(content) == [
        "one\n- part\n  - sub\n\n```\n- code\n```",
        "two, and\nwrapped",
        "[link](x)\ntab",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no items"),
        ("# Tonight\nfix the cart\nadd coupons\n", "has no items"),
        ("- [x] one\n", "is ticked"),
        ("- one\n-two\n", "line 2 looks like an item"),
        ("- one\n  ```\n- two\n", "line 2 is never closed"),
        ("- one\n  ```sh\n- two\n  ```sh\n", "line 2 is never closed"),
        ("- one\n<!-- later\n- two\n", "comment at line 2 is never closed"),
        ("- one\n- [-] two\n", "line 2 has the box"),
        (f"- one\n- {'x' * 9000}\n", "line 2: the task has over"),
        ("- one\n" * (MAX_TASKS + 1), "at most 2,000 tasks"),
    ],
    ids=range(10),
)
def test_a_bad_list_is_refused_whole(content, message):
    with pytest.raises(HerdError, match=message):
        parse_list(content)


def test_an_item_may_begin_with_a_code_block_or_a_link():
    content = "- ```\n  - code\n  ```\n- [x](link)\n[x]: link\n- ~~this~~ and ~~that~~"
    assert parse_list(content) == ["```\n- code\n```", "[x](link)\n[x]: link", "~~this~~ and ~~that~~"]

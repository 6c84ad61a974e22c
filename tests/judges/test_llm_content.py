"""Chats and images, from a user's files to the server."""

# ruff: noqa: F811  (fixtures are imported)

import base64
import json
from pathlib import Path

import pytest

import tourney
from tests.judges.chat_server import rules, says
from tests.judges.test_llm import environment, llm, server, winner  # noqa: F401
from tourney.cli import main
from tourney.formats.images import MOST_IMAGE_BYTES, image_part
from tourney.formats.items import read_cases, read_item, read_items
from tourney.formats.origin import Origin
from tourney.judges.llm.content import content_of, joined, shown
from tourney.judges.llm.prompt import check, fill

PNG = b"\x89PNG\r\n\x1a\n"
PART = image_part("data:image/png;base64," + base64.b64encode(PNG).decode())
CHAT = [{"role": "user", "content": "Q"}, {"role": "assistant", "content": [{"type": "text", "text": "A"}]}]


def text(words):
    return {"type": "text", "text": words}


def save(name, data=PNG):
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


@pytest.fixture(autouse=True)
def cat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save("data/cat.png")


@pytest.mark.parametrize(
    ("value", "read"),
    [
        ({"a": 1, "b": [2], "c": None}, "a: 1\nb: [2]\nc: None"),
        ({"type": "text", "text": "T", "id": 1}, "type: text\ntext: T\nid: 1"),
        (Path("notes.txt"), "notes.txt"),
        (CHAT, "[user]\nQ\n\n[assistant]\nA"),
        ({"messages": json.dumps(CHAT[:1])}, "messages: [user]\nQ"),
        ([{"role": "user", "content": [text("Q"), PART]}], [text("[user]\nQ\n"), PART]),
        ({"image": Path("data/cat.png"), "q": "Q"}, [text("image: "), PART, text("\nq: Q")]),
    ],
)
def test_what_the_judge_reads(value, read):
    assert content_of(value) == read


def test_a_string_never_opens_a_file(cat):
    for output in (str(cat), json.dumps([{"role": "user", "content": [image_part(str(cat))]}])):
        assert content_of(output) == output
    assert content_of({"image": str(cat)}) == f"image: {cat}"
    for url in (str(cat), cat.as_uri()):
        with pytest.raises(tourney.InputError, match="Give a data: or https: URL"):
            content_of(image_part(url))


def test_joining_and_showing():
    assert joined(["a", [text("b")]]) == "ab"
    content = joined(["a", "b", [PART], "\n", [PART]])
    assert content == [text("ab"), PART, PART]
    assert shown([{"role": "user", "content": content}]) == "user:\nab" + "[image/png, 8 bytes]" * 2


@pytest.mark.parametrize(
    ("prompt", "sent"),
    [
        ("P", [PART, text("Q")]),
        ("Say {case}", [text("Say "), PART, text("Q")]),
        ("{case} {image}", [text("Q "), PART]),
        ("{question}", "Q"),
    ],
)
def test_a_contestant_gets_the_image_of_a_table(prompt, sent):
    cases = read_cases(save("data/cases.csv", "question,image,answer\nQ,cat.png,SECRET\nR,,SECRET"))
    check(prompt, cases)
    assert fill(prompt, (cases[0],))[-1] == {"role": "user", "content": sent}
    assert isinstance(fill(prompt, (cases[1],))[-1]["content"], str)


def test_images_and_chats_in_files(cat):
    def items(table, *column, **options):
        return [(item.name, item.value) for item in read_items(save("data/a.csv", table), *column, **options)]

    assert items("image\ncat.png") == items("id,image\n1,cat.png") == [("cat.png", cat)]
    assert items("name,text,image\na,T,cat.png") == [("a", {"text": "T", "image": cat})]
    assert items("name,text,image\na,T,gone.png", "text") == [("a", "T")]
    assert items("name,text,image\na,T,python:3") == [("a", "T")]
    assert items("image\ncat.png", as_paths=True) == [("cat.png", "cat.png")]
    assert read_item("data/cat.png", as_path=False).value == cat
    quoted = json.dumps(CHAT).replace('"', '""')
    assert read_cases(save("a.csv", f'messages\n"{quoted}"')) == [CHAT]
    with pytest.raises(tourney.InputError, match="Write it as JSON"):
        check("P", read_cases(save("a.csv", f'messages\n"{CHAT}"')))


@pytest.mark.parametrize(
    ("name", "words"), [("gone.png", "no such image"), ("big.png", "over 20 MB"), ("text.jpg", "not a PNG")]
)
def test_a_bad_image_is_refused_before_any_call(server, llm, name, words):
    save("text.jpg", "words")
    with save("big.png").open("ab") as file:
        file.truncate(MOST_IMAGE_BYTES + 1)
    with pytest.raises(tourney.InputError, match=f"At line 2: .*{words}"):
        read_cases(save("a.csv", f"question,image\nQ,{name}"))
    with pytest.raises(tourney.InputError, match=words):
        winner([llm.prompted("a"), llm.prompted("b")], llm, cases=["Q", Path(name)])
    assert not server.calls


@pytest.mark.parametrize("image", ["../out.png", "link.png"])
@pytest.mark.parametrize(("name", "form"), [("a.csv", "q,image\nQ,%s"), ("a.jsonl", '{"image": "%s"}')])
def test_a_scenario_sends_its_own_server_only_its_own_images(server, image, name, form):
    Path("data/link.png").symlink_to(save("out.png"))
    origin = Origin(Path("data/scenario.toml"))
    save(f"data/{name}", form % "cat.png")
    assert origin.sendable(name, server.url)
    save(f"data/{name}", form % image)
    assert origin.sendable(name, None)
    with pytest.raises(tourney.InputError, match="outside the scenario's folder"):
        origin.sendable(name, server.url)


@pytest.mark.parametrize(
    "words", ["pictures", "items.csv", "prompts.txt --perform prompts --cases pictures",
              "prompts.txt --perform prompts --cases items.csv"],
)  # fmt: skip
def test_a_run_with_images_resumes_until_one_is_edited(server, capsys, words):
    def calls():
        server.calls.clear()
        options = f"--llm m --base-url {server.url} --budget 40 --journal j.db --json"
        assert main(["rank", *words.split(), *options.split()]) == 0
        assert json.loads(capsys.readouterr().out)
        return [json.dumps(call.body) for call in server.calls]

    server.respond = lambda call: (
        rules("first") if "response_format" in call.body else says(call.body["messages"][0]["content"])
    )(call)
    save("pictures/a.png")
    save("pictures/b.png", PNG + b"b")
    save("items.csv", "text,image\nA,pictures/a.png\nB,pictures/b.png")
    save("prompts.txt", "One\nTwo")
    first = calls()
    assert first and all("data:image/png;base64," in body for body in first)
    assert not calls()
    save("pictures/b.png", PNG + b"edited")
    again = calls()
    assert again and all(base64.b64encode(PNG + b"edited").decode() in body for body in again)

"""The built paste page, used in Chromium, gives what the command gives."""

import gzip
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from driver import SITE, Visitor, chromium, served
from playwright.sync_api import expect
from support import FIXTURES, H100, HOSTILE, LOGS, POCL, ROOT, edited, run, text_of, write

CLOVER, RUSTICL = "clover-22.3.6/clinfo.txt", "rusticl-22.3.6/clinfo.txt"
POST = "$ rocminfo\nUnable to open /dev/kfd read-write: Permission denied\n"
REAL_PAGES = sorted((ROOT.parent / "shared/logs/pages").glob("*.txt"))

expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def address():
    with served() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def loaded(browser, address):
    """One page for most tests, since Python takes seconds to start."""
    visitor = Visitor(browser)
    visitor.page.goto(address)
    visitor.page.wait_for_selector("#examples button")
    visitor.wait_for("ready")
    assert f"{address}clparse.zip" in visitor.requests
    assert [url for url in visitor.requests if not url.startswith(address)] == []
    return visitor


@pytest.fixture
def user(loaded):
    """The loaded page, empty. Whatever a test does there, the page may neither fail nor make a request."""
    loaded.page.set_viewport_size({"width": 1280, "height": 800})
    loaded.clear()
    loaded.requests.clear()
    loaded.faults.clear()
    yield loaded
    assert loaded.faults == []
    assert [url for url in loaded.requests if not url.startswith("blob:")] == []


@pytest.fixture
def newcomer(browser):
    """A visitor who has not opened the page yet."""
    visitor = Visitor(browser)
    yield visitor
    visitor.context.close()


def printed(*command, format="markdown"):
    done = run(*command, "--format", format)
    assert done.stdout, done.stderr
    return done.stdout


def complaint(*command):
    done = run(*command)
    assert done.returncode == 2
    return done.stderr.removeprefix("clparse: ").rstrip("\n")


def diagnosis_and_summary(name, *options):
    summary = run("show", name, *options, "--format", "json").stdout
    has_devices = summary and json.loads(summary)["devices"]
    return printed("check", name, *options) + (f"\n{printed('show', name, *options)}" if has_devices else "")


def copied(fixture, name):
    return str(shutil.copy(FIXTURES / fixture, name))


def test_one_paste_gives_the_diagnosis_and_the_summary(user):
    text = text_of("pocl-1.3/clinfo-with-stderr.txt")
    user.paste(text)
    assert user.reply() == diagnosis_and_summary(write("paste", text))
    assert user.saved_report() == printed("check", "paste", format="html")
    expect(user.report.get_by_text("Install a PoCL that was built on a newer LLVM").first).to_be_visible()
    (device,) = json.loads(printed("show", "paste", format="json"))["devices"]
    assert user.page.locator("#summary dd").all_inner_texts() == list(device["rows"].values())


def test_a_bug_report_without_a_log_is_diagnosed(user):
    user.paste(POST)
    assert user.reply() == printed("check", write("paste", POST))
    expect(user.report.get_by_text("permission-denied").first).to_be_visible()
    expect(user.page.locator("#summary")).to_be_hidden()


@pytest.mark.parametrize("file", REAL_PAGES, ids=lambda file: file.name)
def test_a_real_page_gives_what_the_command_gives(user, file):
    user.paste(file.read_text(encoding="utf-8"))
    assert user.reply() == diagnosis_and_summary(str(shutil.copyfile(file, "paste")))
    assert user.saved_report() == printed("check", "paste", format="html")


def test_two_pastes_give_the_diff_either_way_round(user):
    old, new = write("paste", text_of(CLOVER)), write("paste-2", text_of(RUSTICL))
    user.paste(text_of(CLOVER))
    user.press("Compare with another")
    user.paste(text_of(RUSTICL))
    assert user.reply() == printed("diff", old, new)
    user.press("Swap")
    assert user.reply() == printed("diff", write(old, text_of(RUSTICL)), write(new, text_of(CLOVER)))
    user.press("Comparison")
    assert user.reply() == printed("matrix", old, new, "--strict")


def test_a_diff_finds_the_cause_in_the_lines_around_the_new_log(user):
    files = copied(POCL, "a.txt"), write("b.txt", f"{POST}$ clinfo\n{text_of('no-platform/clinfo.txt')}")
    user.open(*files)
    assert "Unable to open /dev/kfd" in user.reply()
    assert user.reply() == printed("diff", *files)


def test_many_files_of_every_dialect_give_the_comparison(user):
    usable = [name for name in LOGS if not name.endswith("invalid.json")] + ["snapshots/v1-nvidia-live.json"]
    files = [copied(name, f"log{number}{Path(name).suffix}") for number, name in enumerate(usable)]
    user.open(*files)
    assert user.saved_report() == printed("matrix", *files, "--strict", format="html")


def test_a_fleets_output_is_diagnosed_and_compared(user):
    logs = {"gpu1": H100, "gpu2": H100, "gpu3": POCL}
    text = "".join(f"{host}: {line}\n" for host, name in logs.items() for line in text_of(name).splitlines())
    user.paste(text)
    assert user.reply() == diagnosis_and_summary(write("paste", text))
    expect(user.page.locator("#summary summary").first).to_contain_text("2 devices · on gpu1, gpu2")
    user.press("Comparison")
    assert user.reply() == printed("matrix", "paste", "--strict")


def test_the_logs_of_one_thread_can_be_chosen(user):
    user.paste(text := "\n".join(map(text_of, (POCL, CLOVER, RUSTICL))))
    user.page.locator("select.log").select_option("2")
    assert user.reply() == diagnosis_and_summary(write("paste", text), "--log", "2")
    user.press("Diff")
    assert user.error() == ""
    expect(user.page.get_by_text("Choose the old and the new log")).to_be_visible()
    user.page.locator("select.new-log").select_option("3")
    assert user.reply() == printed("diff", "paste", "--old-log", "2", "--new-log", "3")


@pytest.mark.parametrize("tags", [("", ""), ("gpu1: ", "gpu2: ")], ids=["thread", "fleet"])
def test_a_diff_asks_which_of_several_logs_is_meant(user, tags):
    logs = zip(tags, (POCL, CLOVER), strict=True)
    text = "".join(f"{tag}{line}\n" for tag, name in logs for line in text_of(name).splitlines())
    files = write("a.txt", text), copied(RUSTICL, "b.txt")
    user.open(*files)
    assert user.error() == ""
    expect(user.page.get_by_text("There are several logs in a.txt.")).to_be_visible()
    menu = user.page.locator("select.log").first
    expect(menu.locator("option").last).to_contain_text("driver 22.3.6")
    menu.select_option("2")
    assert user.reply() == printed("diff", *files, "--old-log", "2")


def test_a_text_without_a_log_is_left_out_of_a_comparison(user):
    logs = copied(POCL, "a.txt"), copied(H100, "c.txt")
    user.open(*logs, write("b.txt", POST))
    assert user.reply() == printed("matrix", *logs, "--strict")
    expect(user.page.locator("#left-out")).to_have_text(f"Left out: {complaint('show', 'b.txt')}")
    user.press("Diagnosis")
    assert user.reply().startswith(printed("check", "a.txt", "b.txt", "c.txt"))
    expect(user.page.locator("#summary summary")).to_have_count(2)
    expect(user.page.locator("#left-out")).to_be_hidden()


def test_a_log_and_a_bug_report_are_diagnosed_together(user):
    files = copied(H100, "a.txt"), write("b.txt", POST)
    user.open(*files)
    assert "Unable to open /dev/kfd" in user.reply()
    assert user.reply() == printed("check", *files) + "\n" + printed("show", "a.txt")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("powershell.txt", text_of(H100).replace("\n", "\r\n").encode("utf-16")),
        ("ansi.txt", edited(H100, {"Device Name": "Radeon™ café"}).encode("cp1252")),
        ("log.txt.gz", gzip.compress(text_of(H100).encode())),
        ("名前 (1).txt", text_of(H100).encode()),
    ],
    ids=["utf-16", "cp1252", "gzip", "name"],
)
def test_a_file_is_decoded_as_the_command_decodes_it(user, name, data):
    Path(name).write_bytes(data)
    user.open(name)
    assert user.reply() == diagnosis_and_summary(name)


def test_dropped_files_with_one_name_stay_apart(user):
    drag = user.page.evaluate_handle(
        """texts => {
            const drag = new DataTransfer();
            for (const text of texts) drag.items.add(new File([text], "clinfo.txt"));
            return drag;
        }""",
        [text_of(CLOVER), text_of(RUSTICL)],
    )
    user.page.dispatch_event("main", "dragenter", {"dataTransfer": drag})
    expect(user.page.get_by_text("Drop logs here")).to_be_visible()
    user.page.dispatch_event("#drop", "drop", {"dataTransfer": drag})
    assert user.reply() == printed("diff", copied(CLOVER, "clinfo.txt"), copied(RUSTICL, "clinfo (2).txt"))


@pytest.mark.parametrize(
    ("typed", "used"), [("before", "before"), ("-", "paste"), ("..", "paste"), ("/etc/a", "_etc_a")]
)
def test_a_name_is_only_a_name(user, typed, used):
    user.paste(POST)
    user.page.locator(".name").fill(typed)
    assert user.reply() == printed("check", write(used, POST))


@pytest.mark.parametrize(
    "data", [b"", b"Hello, is anybody here?", bytes(range(256)) * 50], ids=["empty", "prose", "binary"]
)
def test_bad_input_gets_the_commands_message(user, data):
    Path("bad.txt").write_bytes(data)
    user.open("bad.txt")
    assert user.error() == complaint("check", "bad.txt")
    expect(user.page.locator("#copy")).to_be_disabled()
    user.open(copied(POCL, "good.txt"))
    assert user.reply() == diagnosis_and_summary("good.txt")
    expect(user.page.locator("#left-out")).to_have_text(f"Left out: {complaint('check', 'bad.txt')}")


def test_a_huge_file_gets_the_commands_message(user):
    with open("huge.txt", "wb") as file:
        file.truncate(5 << 30)
    user.open("huge.txt")
    assert user.error() == complaint("check", "huge.txt")
    assert "limit" in user.error()


def test_a_file_that_has_changed_is_named(user):
    user.open(copied(POCL, "a.txt"), copied(H100, "b.txt"))
    user.wait_for_the_answer()
    Path("b.txt").unlink()
    user.press("Swap")
    assert user.error().startswith("b.txt: cannot be read")


def test_a_long_paste_is_read_whole_and_kept_out_of_the_text_box(user):
    user.paste(text := ("x" * 99 + "\n") * 6000 + text_of(H100))
    assert user.reply() == diagnosis_and_summary(write("paste", text))
    expect(user.boxes).to_be_hidden()


def test_pasted_text_stays_text(user):
    name = f"{HOSTILE} <img src=x onerror=alert(1)> </textarea></iframe>"
    user.paste(text := edited(H100, {"Device Name": name}))
    assert user.reply() == diagnosis_and_summary(write("paste", text))
    expect(user.page.locator("#summary strong")).to_have_text(name)
    expect(user.report.locator("body")).to_contain_text(name)
    assert (user.page.locator("main img, main script").count(), user.report.locator("img").count()) == (0, 0)
    assert user.report.locator("body").evaluate("origin") == "null"


def test_the_reports_links_stay_in_it_or_open_a_new_tab(user):
    user.press("What did the upgrade take away?")
    user.report.get_by_role("link", name="double precision lost").first.click()
    expect(user.report.get_by_role("row", name="double precision").first).to_be_in_viewport()
    user.clear()
    user.press("Why does no kernel build?")
    expect(user.report.locator("a[href^=http]").first).to_have_attribute("target", "_blank")


def test_the_reports_picker_and_filter_work_in_the_frame(user):
    user.press("How do these differ?")
    user.report.get_by_role("button", name="Pick devices").click()
    for name in ("H100", "llvmpipe"):
        user.report.get_by_role("checkbox", name=name).check()
    user.report.get_by_role("button", name="Done").click()
    expect(user.report.locator("#scroll thead th")).to_have_count(3)
    expect(user.report.locator("#scroll")).to_contain_text("compute units")
    user.report.locator("#filter").fill("fp64")
    expect(user.report.locator("#scroll")).not_to_contain_text("compute units")
    expect(user.report.locator("#scroll")).to_contain_text("double precision")


@pytest.mark.parametrize("example", range(4))
def test_each_example_is_answered_and_fits_a_phone(user, example):
    user.page.set_viewport_size({"width": 360, "height": 740})
    user.page.locator("#examples button").nth(example).click()
    assert user.error() == ""
    expect(user.report.get_by_role("heading", level=1)).to_be_visible()
    assert user.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_on_a_phone_the_summary_does_not_push_a_finding_off_the_screen(user):
    user.page.set_viewport_size({"width": 375, "height": 700})
    user.paste(text_of(CLOVER))  # passes, with a note
    user.wait_for_the_answer()
    expect(user.report.get_by_role("heading", level=1)).to_be_in_viewport()


def test_only_the_latest_text_is_answered(user):
    user.paste(text_of(H100))
    user.boxes.fill(POST)
    assert user.page.locator("#copy").is_disabled()
    assert user.reply() == printed("check", write("paste", POST))


def test_a_paste_outside_the_box_is_taken(user):
    user.page.get_by_text("No log yet?").click()
    user.paste(POST)
    expect(user.boxes).to_have_value(POST)


def test_removing_the_last_log_brings_back_an_empty_page(user):
    user.paste(text_of(H100))
    user.wait_for_the_answer()
    user.press("Remove this log")
    expect(user.page.locator("#summary")).to_be_hidden()
    expect(user.page.locator("#examples")).to_be_visible()
    expect(user.boxes).to_be_focused()
    assert user.page.locator("iframe").count() == 0


def test_without_a_clipboard_the_reply_is_shown(user):
    user.paste(POST)
    user.wait_for_the_answer()
    user.page.evaluate("Object.defineProperty(navigator, 'clipboard', {configurable: true})")
    user.page.locator("#copy").click()
    user.page.evaluate("delete navigator.clipboard")
    shown = user.page.locator("#reply").input_value()
    user.press("Close")
    assert shown == printed("check", write("paste", POST))


def test_a_failed_download_is_reported_and_what_was_given_meanwhile_is_answered(newcomer, address):
    newcomer.context.route("**/*.wasm", lambda route: route.fulfill(status=404))
    newcomer.page.goto(address)
    expect(newcomer.page.locator("#failure")).to_contain_text("404")
    newcomer.context.unroute("**/*.wasm")
    newcomer.press("Try again")
    expect(newcomer.page.get_by_role("progressbar")).to_be_visible()
    # Python has yet to import this name, and must not take the user's file for it.
    newcomer.open(write("lark.py", text_of(H100)))
    assert "NVIDIA H100 80GB HBM3" in newcomer.reply()


def test_a_long_job_does_not_hold_up_the_next_paste(newcomer, address):
    newcomer.page.goto(address)
    newcomer.open(write("long.txt", text_of(H100) * 8000))
    newcomer.wait_for("working")
    newcomer.clear()
    newcomer.paste(POST)
    assert newcomer.reply() == printed("check", write("paste", POST))
    assert newcomer.requests.count(f"{address}clparse.zip") == 2


def test_the_site_has_no_native_code_and_no_path_of_the_build():
    with ZipFile(SITE / "clparse.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert [name for name, data in files.items() if data.startswith(b"\x7fELF")] == []
    assert [name for name in files if name.endswith("direct_url.json")] == []
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in (SITE / "licences.txt").read_text(encoding="utf-8")

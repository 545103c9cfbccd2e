"""The HTML pages, used in a browser as a person would."""

import shutil
from html import escape
from pathlib import Path

import pytest
from support import FIXTURES, H100, HOSTILE, POCL, edited, gpu, machine, run, text_of, write

import clparse
from clparse.fleet.files import read_fleet
from clparse.matrix import build_matrix
from clparse.render import render

PHONE = {"width": 360, "height": 740}
DRIVERS = ("pocl-3.1", "pocl-5.0", "clover-22.3.6", "rusticl-22.3.6", "nvidia-h100")
UPGRADE = [FIXTURES / name / "clinfo.txt" for name in ("clover-22.3.6", "rusticl-22.3.6")]
POST = "$ rocminfo\nUnable to open /dev/kfd read-write: Permission denied\n$ clinfo\nNumber of platforms  0\n"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a page, which may neither fail nor ask for anything else."""
    context, faults = browser.new_context(viewport={"width": 1200, "height": 700}), []
    context.set_default_timeout(10_000)

    def opened(html):
        address = Path(write("page.html", html)).resolve().as_uri()
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert faults == []


def matrix_page(logs, **options):
    files = [write(f"{name}.txt", text) for name, text in logs.items()]
    return render(build_matrix(read_fleet(files).nodes, **options), "html")


def page_of(*command):
    return run(*command, "--format", "html").stdout


def upgrade():
    return clparse.compare(*UPGRADE).render("html")


def drivers():
    return matrix_page({name: text_of(f"{name}/clinfo.txt") for name in DRIVERS})


def gpus(count):
    return matrix_page({f"node{n}": text_of(H100).replace("H100", f"H{n + 100}") for n in range(count)})


def texts(page, selector):
    return page.locator(f"#scroll {selector}").all_inner_texts()


def rows(page):
    cells = page.eval_on_selector_all("#scroll .row", "rows => rows.map(row => [...row.cells].map(c => c.innerText))")
    return {" ".join(title.split()): values for title, *values in cells}


def marks(page, title):
    row = page.locator("#scroll .row").filter(has=page.locator(f"xpath=th[.='{title}']")).first
    return row.locator("td").evaluate_all("cells => cells.map(c => c.className.match(/loss|gain|differs/)?.[0] ?? '')")


def test_different_drivers_are_one_table_that_starts_with_capabilities(visit):
    page = visit(drivers())
    assert texts(page, "thead .log") == list(DRIVERS) and page.inner_text("#count").endswith(", 5 columns")
    assert texts(page, ".section th")[:3] == ["Capabilities", "Device", "Memory"]
    assert rows(page)["half precision"] == ["no", "no", "yes", "no", "no"]
    assert rows(page)["work-group size"] == ["4096", "4096", "1024", "1024", "1024"]
    assert marks(page, "half precision") == ["", "", "differs", "", ""]
    assert "image support" not in rows(page)
    page.uncheck("#differences")
    assert rows(page)["image support"] == ["yes"] * 5


def test_the_filter_finds_topics_nodes_devices_and_values(visit):
    page = visit(drivers())
    page.uncheck("#differences")
    for query, wanted, unwanted in (
        ("images", {"2D image width", "samplers", "cl_khr_3d_image_writes"}, "global memory"),
        ("double precision", {"double precision", "cl_khr_fp64"}, "half precision"),
        ("workgroup size", {"work-group size"}, "compute units"),
        ("CL_DEVICE_MAX_COMPUTE_UNITS", {"compute units"}, "work-group size"),
        ("little-endian", {"little-endian"}, "compute units"),
        ("AuthenticAMD", {"vendor"}, "compute units"),
    ):
        page.fill("#filter", query)
        assert wanted <= rows(page).keys() and unwanted not in rows(page), query
    for query, columns in (
        ("clover-22.3.6", ["pocl-3.1", "clover-22.3.6"]),
        ("pocl", ["pocl-3.1", "pocl-5.0"]),
        ("llvmpipe", ["clover-22.3.6", "rusticl-22.3.6"]),
        ("llvmpipe rusticl", ["rusticl-22.3.6"]),
        ("llvmpipe, rusticl", ["clover-22.3.6", "rusticl-22.3.6"]),
        ("llvmpipe and rusticl", ["clover-22.3.6", "rusticl-22.3.6"]),
        ("rusticl nvidia fp64", ["rusticl-22.3.6", "nvidia-h100"]),
    ):
        page.fill("#filter", query)
        assert texts(page, "thead .log") == columns
    assert rows(page)["double precision"] == ["no", "yes"]


def test_a_filter_for_two_nodes_compares_those_two(visit):
    page = visit(drivers())
    page.fill("#filter", "clover-22.3.6 nvidia-h100")
    assert marks(page, "half precision") == ["", "differs"]
    assert "work-group size" not in rows(page)
    page.uncheck("#differences")
    assert marks(page, "work-group size") == ["", ""]


def test_a_node_s_link_shows_it_beside_the_reference(visit):
    logs = {name: edited(H100, {"Max compute units": units}) for name, units in (("a", 132), ("b", 114), ("c", 66))}
    page = visit(matrix_page(logs))
    page.get_by_role("link", name="c", exact=True).click()
    assert (rows(page), marks(page, "compute units")) == ({"compute units": ["132", "66"]}, ["", "differs"])


def test_the_page_marks_a_failed_query_and_not_a_size_within_the_tolerance(visit):
    failed = {"Max clock frequency": "<printDeviceInfo:22: get CL_DEVICE_MAX_CLOCK_FREQUENCY : error -30>"}
    page = visit(matrix_page({"a": text_of(H100), "b": edited(H100, failed | {"Global memory size": 84_900_000_000})}))
    assert (rows(page), marks(page, "clock")) == ({"clock": ["1980 MHz", "failed"]}, ["", "differs"])
    page.get_by_role("link", name="1 more row with values that are within the tolerance").click()
    assert (rows(page)["global memory"], marks(page, "global memory")) == (["79.18 GiB", "79.07 GiB"], ["", ""])


def test_six_devices_fit_a_laptop_s_window(visit):
    page = visit(gpus(6))
    page.set_viewport_size({"width": 1280, "height": 700})
    assert page.eval_on_selector("#scroll", "box => box.scrollWidth - box.clientWidth") == 0


def test_the_filter_finds_a_node_inside_a_group_and_one_that_is_lost(visit):
    logs = {f"gpu0{n}": text_of(H100) for n in (1, 2, 3)} | {"gpu04": edited(H100, {"Max compute units": 114})}
    page = visit(matrix_page(logs | {"gpu05": "ssh: connect to host gpu05 port 22: No route to host\n"}))
    assert "gpu05" in page.locator(".entry").first.inner_text()
    page.fill("#filter", "gpu02")
    assert (texts(page, "thead .log"), rows(page)["compute units"]) == (["gpu[01-03]"], ["132"])
    page.fill("#filter", "gpu05")
    assert "gpu05 gave no log: ssh: connect" in page.inner_text("#remarks")


def test_a_history_marks_each_loss_and_gain_against_the_version_before(visit):
    less = edited(POCL, {"Max work group size": 256}).replace("fp64", "other")
    page = visit(matrix_page({"1": text_of(POCL), "2": less, "3": less, "4": text_of(POCL)}, history=True))
    for title in ("work-group size", "double precision", "cl_khr_fp64"):
        assert marks(page, title) == ["", "loss", "", "gain"]


def test_many_devices_make_a_small_page_whose_headings_stay(visit):
    html = gpus(60)
    assert len(html) < 200_000
    page = visit(html)
    page.uncheck("#differences")
    page.eval_on_selector("#scroll", "box => { box.scrollIntoView(); box.scrollTo(1500, 1500); }")
    seen = page.eval_on_selector(
        "#scroll",
        """box => {
            const { left, top } = box.getBoundingClientRect();
            const at = (x, y) => document.elementFromPoint(left + x, top + y).closest("th, td").scope;
            return [box.scrollLeft, box.scrollTop, at(600, 20), at(20, 300).replace("group", "")];
        }""",
    )
    assert seen == [1500, 1500, "col", "row"]
    page.click("#later")
    page.click("#later")
    assert texts(page, "thead .log") == ["node0", *(f"node{n}" for n in range(48, 60))]
    assert page.get_attribute("#later", "href") is None
    page.fill("#filter", "node7")
    assert rows(page)["device name"] == ["NVIDIA H100 80GB HBM3", "NVIDIA H107 80GB HBM3"]


def test_a_diff_labels_its_sides_and_back_restores_the_view(visit):
    from playwright.sync_api import expect

    page = visit(upgrade())
    assert texts(page, "thead .tag") == ["old", "new"]
    assert (marks(page, "double precision"), marks(page, "OpenCL")) == (["", "loss"], ["", "gain"])
    at_first = rows(page)
    page.get_by_role("link", name="extension cl_khr_il_program lost").click()
    expect(page.locator(".target")).to_be_in_viewport()
    assert texts(page, ".target th") == ["cl_khr_il_program"]
    page.uncheck("#differences")
    page.type("#filter", "images")
    filtered = rows(page)
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#filter"), page.is_checked("#differences"), rows(page)) == ("images", False, filtered)
    page.go_back()
    expect(page.locator("#filter")).to_have_value("")
    assert not page.is_checked("#differences")
    page.go_back()
    page.go_back()
    expect(page.locator("h1")).to_be_in_viewport()
    assert (page.is_checked("#differences"), rows(page)) == (True, at_first)


def test_the_page_works_in_a_notebook_s_frame(visit):
    page = visit(f'<iframe sandbox="allow-scripts" width="900" height="600" srcdoc="{escape(upgrade())}">')
    frame = page.frames[1]
    frame.get_by_role("link", name="half precision lost").click()
    assert texts(frame, ".target th") == ["half precision"]
    frame.fill("#filter", "khr_fp64")
    assert rows(frame) == {"cl_khr_fp64": ["yes", "no"]}


def test_a_cause_has_its_evidence_its_fix_and_a_link_to_its_source(visit):
    (cause,) = clparse.triage(POST).causes
    card = visit(page_of("check", write("post.txt", POST))).locator(".cause").first
    assert "Unable to open /dev/kfd" in card.locator(".evidence").inner_text()
    assert cause.fix.replace("`", "") in card.locator(".fix").inner_text()
    assert card.get_by_role("link").get_attribute("href") == cause.source


def test_the_doctor_shows_each_link_of_the_chain(visit):
    Path("vendors").mkdir()
    write("vendors/gone.icd", "libgone.so\n")
    page = visit(run("doctor", "-f", "html", env={"OCL_ICD_VENDORS": str(Path("vendors").resolve())}).stdout)
    assert any("libgone.so" in text for text in page.locator(".chain .fault").all_inner_texts())
    assert "icd-library-missing" in page.locator(".cause").first.inner_text()


def test_check_has_a_column_for_each_device(visit):
    assert len(texts(visit(page_of("check", FIXTURES / "multi-platform/amd.txt")), "thead .log")) == 4


@pytest.mark.parametrize("kind", ["matrix", "diff", "check"])
def test_a_phone_scrolls_only_the_table_sideways(visit, kind):
    commands = {"diff": UPGRADE, "check": [write("post.txt", POST + text_of(POCL)), "--require", "fp16"]}
    page = visit(page_of(kind, *commands[kind]) if kind in commands else drivers())
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    if kind == "diff":
        assert page.eval_on_selector("#scroll", "box => box.scrollWidth - box.clientWidth") == 0


def test_print_has_every_column_within_the_paper_and_nothing_folded(visit):
    page = visit(gpus(18))
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    page.wait_for_selector("#paper table")
    tables = [*range(6), 0, *range(6, 11), 0, *range(11, 16), 0, 16, 17]
    assert page.locator("thead .log:visible").all_inner_texts() == [f"node{n}" for n in tables]
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    assert page.locator("details").count() == page.locator("details[open]").count() == 1


def test_the_page_follows_the_colour_scheme(visit):
    page, shades = visit(drivers()), []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        shades.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert shades == ["rgb(255, 255, 255)", "rgb(17, 21, 27)"]


@pytest.mark.parametrize("command", [["diff"], ["matrix"], ["matrix", "--history"]])
def test_text_from_a_log_stays_text(visit, command):
    name = f"<!--{HOSTILE}<img src=x>"
    old = edited(POCL, {"Device Name": name})
    files = write("<b>old.txt", old), write("<i>new.txt", edited(POCL, {"Max work group size": 256}, old))
    page = visit(page_of(*command, *files))
    assert rows(page) == {"work-group size": ["4096", "256"]}
    assert page.locator("thead .device").first.text_content() == name
    assert page.title().startswith("clparse")
    assert (page.locator("script").count(), page.locator("img, i, .prose b, header b").count()) == (2, 0)


def snapshot(*devices):
    return clparse.dumps([machine(("P", list(devices)))])


def collection():
    """Unrelated machines, some with several devices, in files whose names hold words of other devices' names."""
    radeon = gpu("gfx803", BOARD_NAME_AMD="Radeon RX 580 Series", IMAGE_SUPPORT=False, MAX_CLOCK_FREQUENCY=1340)
    tesla = gpu("Tesla M2090", IMAGE_SUPPORT=True, MAX_CLOCK_FREQUENCY=1301)
    vega = gpu("AMD VEGA20 (DRM 3.41.0, LLVM 11.0.0)", IMAGE_SUPPORT=False)
    logs = {
        "tesla-box": snapshot(gpu("Tesla C2050", IMAGE_SUPPORT=True)),
        "radeon-memory-test": snapshot(gpu("Intel(R) UHD Graphics 630", IMAGE_SUPPORT=True), radeon),
        "old-server": snapshot(tesla, vega),
    }
    return matrix_page(logs)


def devices(page):
    return texts(page, "thead .device")


def findings(page):
    return page.locator(".entry:visible .message, .entry:visible .minor").all_inner_texts()


RADEON = "Radeon RX 580 Series, gfx803"


@pytest.mark.parametrize("query", ["Radeon RX 580, Tesla M2090", "tesla m2090 rx580", "gfx803 M2090", "rx580 vs m2090"])
def test_two_devices_are_compared_wherever_they_stand_in_their_logs(visit, query):
    page = visit(collection())
    page.fill("#filter", query)
    assert devices(page) == [RADEON, "Tesla M2090"]
    assert (rows(page)["image support"], marks(page, "image support")) == (["no", "yes"], ["", "differs"])
    assert rows(page)["clock"] == ["1340 MHz", "1301 MHz"]
    assert "device type" not in rows(page)


def test_every_device_is_found_by_its_name(visit):
    page = visit(collection())
    names = devices(page)
    assert len(names) == 5
    for name in names:
        page.fill("#filter", name)
        assert devices(page) == [name]
    page.fill("#filter", " ".join(names[1:]))
    assert devices(page) == names[1:]


def test_the_picker_compares_the_devices_that_are_ticked(visit):
    page = visit(collection())
    page.get_by_role("button", name="Pick devices").click()
    for name in ("m2090", "rx 580"):
        page.fill("#search", name)
        page.locator("#choices label:visible").click()
    page.get_by_role("button", name="Done").click()
    page.reload()
    assert (devices(page), marks(page, "image support")) == (["Tesla M2090", RADEON], ["", "differs"])
    page.locator(".chip").first.click()
    assert (devices(page), rows(page)["image support"]) == ([RADEON], ["no"])
    page.get_by_role("button", name="Show all devices").click()
    assert len(devices(page)) == 5


def test_a_fleet_is_compared_device_by_device_until_devices_are_named(visit):
    def node(units):
        return snapshot(gpu("Small", MAX_COMPUTE_UNITS=8), gpu("Large", MAX_COMPUTE_UNITS=units))

    page = visit(matrix_page({"a": node(64), "b": node(64), "c": node(32)}))
    assert (rows(page), marks(page, "compute units")) == (
        {"compute units": ["8", "8", "64", "32"]},
        [""] * 3 + ["differs"],
    )
    page.fill("#filter", "c Small, c Large")
    assert (rows(page)["compute units"], marks(page, "compute units")) == (["8", "32"], ["", "differs"])


def test_differences_only_shows_nothing_where_nothing_on_screen_differs(visit):
    logs = {name: edited(H100, {"Driver Version": name}) for name in "abc"}
    page = visit(matrix_page(logs | {"d": edited(H100, {"Max compute units": 114})}))
    page.fill("#filter", "b c compute units")
    assert rows(page) == {} and "No row that matches \u201ccompute units\u201d differs" in page.inner_text("#remarks")
    page.get_by_role("link", name="that the filter finds").click()
    assert rows(page)["compute units"] == ["132", "132"]


def test_two_nodes_that_are_each_near_the_usual_value_may_still_differ(visit):
    def node(clock, driver):
        return edited(H100, {"Max clock frequency": f"{clock}MHz", "Driver Version": driver})

    page = visit(matrix_page({"a": node(1000, 1), "b": node(1000, 1), "low": node(910, 2), "high": node(1090, 3)}))
    assert "clock" not in rows(page)
    page.fill("#filter", "low high")
    assert marks(page, "clock") == ["", "differs"]


def test_a_history_narrowed_to_two_logs_shows_their_own_differences(visit):
    def log(size, has_doubles=True):
        text = edited(POCL, {"Max work group size": size})
        return text if has_doubles else text.replace("fp64", "other")

    logs = {"v1": log(4096), "v2": log(256, False), "v3": log(1024), "v4": log(1024, False)}
    page = visit(matrix_page(logs, history=True))
    page.fill("#filter", "v1 v3")
    assert (rows(page), marks(page, "work-group size")) == ({"work-group size": ["4096", "1024"]}, ["", "loss"])
    assert "double precision" not in page.locator(".prose").first.inner_text()
    page.fill("#filter", "v2 v4")
    assert (rows(page), marks(page, "work-group size")) == ({"work-group size": ["256", "1024"]}, ["", "gain"])


def test_a_long_history_can_be_narrowed_to_logs_that_are_far_apart(visit):
    logs = {f"v{n}": snapshot(gpu("Card", MAX_COMPUTE_UNITS=8 if n < 12 else 4)) for n in range(30)}
    page = visit(matrix_page(logs, history=True))
    page.fill("#filter", "v2 v28")
    assert marks(page, "compute units") == ["", "loss"]


def test_one_pair_of_values_is_a_loss_or_a_change_as_diff_of_those_logs_says(visit):
    less = edited(POCL, {"Max compute units": 1})
    page = visit(
        matrix_page({"v1": text_of(POCL), "v2": less, "v3": edited(POCL, {"Driver Version": 4}, less)}, history=True)
    )
    for query, mark in (("v1 v2", "differs"), ("v1 v3", "loss")):
        page.fill("#filter", query)
        assert marks(page, "compute units") == ["", mark]


def test_a_diff_shows_losses_gains_or_changes_and_filters_its_findings(visit):
    page = visit(upgrade())
    at_first = findings(page)
    for kind, mark, message in (
        ("Losses", "loss", "double precision lost"),
        ("Gains", "gain", "OpenCL version: OpenCL 1.1 Mesa 22.3.6 -> OpenCL 3.0"),
        ("Changes", "differs", "native double vector width"),
    ):
        page.select_option("#kind", label=kind)
        assert page.locator(f"#scroll td.{mark}").count() == len(rows(page)) > 0
        assert (message in findings(page)) == (kind != "Changes")
        assert ("double precision lost" in findings(page)) == (kind == "Losses")
    page.select_option("#kind", "")
    page.fill("#filter", "fp64")
    assert (findings(page), page.inner_text("#part-1 summary").split()) == (
        ["double precision lost"],
        ["Regressions", "1", "of", "4"],
    )
    page.fill("#filter", "")
    assert findings(page) == at_first


def test_different_drivers_lead_with_the_table_and_count_its_rows(visit):
    page = visit(drivers())
    assert page.locator("#scroll").bounding_box()["y"] < min(400, page.locator(".entry").first.bounding_box()["y"])
    link = page.locator(".entry", has_text="nvidia-h100").locator(".row-count")
    count = link.inner_text()
    link.click()
    assert texts(page, "thead .log") == ["pocl-3.1", "nvidia-h100"]
    assert count == f"{page.locator('#scroll td.differs').count()} rows differ" and len(rows(page)) > 50


def test_the_page_marks_what_the_markdown_does(visit):
    files = [write(f"{name}.txt", text_of(f"{name}/clinfo.txt")) for name in DRIVERS]
    for history in (False, True):
        matrix = clparse.compare_all(files, history=history)
        lines = [
            line.split(" | ")[1:] for line in matrix.render("markdown").partition("|---|---|---|---|")[2].split("\n")
        ]
        bold = [[cell.startswith("**") for cell in cells] for cells in lines if cells]
        marked = visit(matrix.render("html")).eval_on_selector_all(
            "#scroll .row",
            "rows => rows.map(row => [...row.cells].slice(1).map(c => /loss|gain|differs/.test(c.className)))",
        )
        assert marked == bold and len(bold) > 50


def test_a_fleet_s_worst_node_comes_first(visit):
    logs = {f"gpu{n:02}": edited(H100, {"Driver Version": f"570.{n}"}) for n in range(12)}
    usual = {name: text_of(H100) for name in ("gpu20", "gpu21")}
    page = visit(matrix_page(logs | usual | {"gpu12": text_of("no-platform/clinfo.txt")}))
    entries = [" ".join(text.split()) for text in page.locator(".entry:visible").all_inner_texts()]
    assert (len(entries), entries[1]) == (14, "differs gpu12 has no OpenCL platform")


def test_an_unmet_requirement_says_whose_it_is_and_what_to_do(visit):
    policy = write("team.toml", 'require = ["CL_DEVICE_GLOBAL_MEM_SIZE>=900GiB"]\n')
    log = FIXTURES / "multi-platform/clinfo.txt"
    page = visit(clparse.diagnose(log, policy=policy).render("html"))
    entry = page.locator(".entry").first
    assert entry.locator(".whose").inner_text() == "Oclgrind Simulator"
    assert "team.toml asks for CL_DEVICE_GLOBAL_MEM_SIZE>=900GiB" in entry.inner_text()
    assert "Try Use a driver or a device that offers it" in entry.inner_text()
    entry.get_by_role("link").click()
    assert texts(page, ".target th") == ["global memory"]
    page.fill("#filter", "oclgrind")
    assert set(page.locator(".entry:visible .whose").all_inner_texts()) == {"Oclgrind Simulator"}


@pytest.mark.parametrize("html", [drivers, upgrade])
def test_a_phone_on_its_side_has_rows_to_read(visit, html):
    page = visit(html())
    page.set_viewport_size({"width": 740, "height": 340})
    table, headings = (page.locator(each).bounding_box()["height"] for each in ("#scroll", "#scroll thead"))
    assert headings < 50 and 300 < table <= 340


def test_the_filter_finds_a_node_s_findings_in_a_fleet_s_diff(visit):
    logs = {f"gpu{n}": edited(H100, {"Max compute units": 114}) for n in (1, 2, 3)}
    logs["gpu4"] = edited(H100, {"Max work group size": 256})
    fleet = write("pdsh.txt", "".join(f"{name}: {line}\n" for name, log in logs.items() for line in log.splitlines()))
    page = visit(clparse.compare(FIXTURES / H100, fleet).render("html"))
    page.fill("#filter", "gpu2")
    assert findings(page) == ["compute units: 132 -> 114 on gpu[1-3]"]


def test_a_history_with_a_lost_log_compares_the_logs_around_it(visit):
    logs = {"1": text_of(H100), "2": "", "3": edited(H100, {"Max compute units": 114})}
    page = visit(matrix_page(logs, history=True))
    assert "gave no log" in page.locator(".entry").first.inner_text()
    page.get_by_role("link", name="compute units: 132 -> 114").click()
    assert (texts(page, "thead .log"), marks(page, "compute units")) == (["1", "3"], ["", "loss"])


def test_two_nodes_that_are_alike_are_said_to_be_and_show_no_difference(visit):
    logs = dict.fromkeys(("n1", "n2", "n3"), text_of(H100))
    page = visit(matrix_page(logs | dict.fromkeys(("n4", "n5"), edited(H100, {"Max compute units": 114}))))
    page.fill("#filter", "n4 n5")
    assert (texts(page, "thead .log"), texts(page, "td.differs")) == (["n[4-5]"], [])
    assert "n4 and n5 are alike" in page.inner_text("#remarks")
    page.fill("#filter", "n4")
    assert rows(page) == {"compute units": ["132", "114"]} and "alike" not in page.inner_text("#remarks")


def test_a_long_value_makes_no_tall_row_until_it_is_tapped(visit):
    drivers = {"a": "1", "b": "2", "c": "3 built from a branch with a long name, " * 6 + "in 2020"}
    page = visit(matrix_page({name: edited(H100, {"Driver Version": driver}) for name, driver in drivers.items()}))
    page.set_viewport_size(PHONE)
    row = page.locator("#scroll .row")
    assert row.bounding_box()["height"] < 70
    row.locator(".long").click()
    assert row.locator(".long").bounding_box()["height"] > 150

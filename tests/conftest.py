import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("reports", "sweeps")


@pytest.fixture(scope="session")
def data():
    """The folder of real movies."""
    if not os.environ.get("TRAGAP_TEST_DATA"):
        pytest.skip("set TRAGAP_TEST_DATA to the folder of real movies")
    return Path(os.environ["TRAGAP_TEST_DATA"]).resolve()


@pytest.fixture
def project(tmp_path):
    from sweeps import Project

    return Project(tmp_path / "my project")


@pytest.fixture(scope="module")
def browser():
    from reports import chromium

    yield from chromium()


@pytest.fixture
def browse(browser):
    from reports import reading

    yield from reading(browser)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TRAGAP_TEST_STRICT"):
        report.outcome, report.longrepr = "failed", f"would be skipped: {report.longrepr}"
    return report

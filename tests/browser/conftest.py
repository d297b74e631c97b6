import pytest

from tests.browser import driver


@pytest.fixture(scope="package")
def browser():
    if not driver.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with driver.chromium() as running:
        yield running


@pytest.fixture(scope="package")
def address(browser):
    with driver.serve() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Open pages in tabs of their own, none of which may end on an error."""
    pages = []

    def open_page(path, **options):
        pages.append(driver.open_page(browser, f"{address}/{path}", **options))
        return pages[-1]

    yield open_page
    found = [error for page in pages for error in driver.errors(page)]
    for page in pages:
        page.close()
    assert not found

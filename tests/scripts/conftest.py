import pytest

from tests.scripts.running import LANGUAGES, Runner


@pytest.fixture(scope="session")
def runner():
    runner = Runner()
    yield runner
    runner.close()


@pytest.fixture(params=LANGUAGES)
def language(request):
    return request.param


@pytest.fixture
def run(runner, language, tmp_path):
    return lambda written: runner.run(written, language, tmp_path)

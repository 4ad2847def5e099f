import pytest

from support import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("state")) as started:
        yield started


@pytest.fixture
def url(server):
    """The address of a session that no other test uses."""
    return server.new_url()

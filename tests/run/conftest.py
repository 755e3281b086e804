import pytest

from tests.run.stores import Stores, settings


@pytest.fixture(scope="session")
def stores():
    with pytest.MonkeyPatch.context() as patch, Stores() as stores:
        for name, value in settings(stores.ports).items():
            patch.setenv(name, value)
        yield stores


@pytest.fixture
def bucket(stores):
    return stores.new_bucket("s3")


@pytest.fixture(params=["s3", "gs", "az"])
def any_bucket(stores, request):
    return stores.new_bucket(request.param)

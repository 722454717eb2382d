import socket

import pytest
from tensorloupe import _wire
from tensorloupe._server import Server


class Tab:
    """Holds a session as a window does, so that the server outlasts the commands that a test runs."""

    def __init__(self, address):
        self.folder = address.removeprefix("python://").rpartition("/")[0]
        self.session = self.connect()
        self.description = self.ask(self.session, request="open")

    def connect(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(60)
        connection.connect(self.folder + "/socket")
        return connection

    @staticmethod
    def ask(connection, values=None, **request):
        _wire.send(connection, request, values)
        return _wire.receive(connection)[0]

    def next_event(self):
        return _wire.receive(self.session)[0]["event"]


@pytest.fixture
def open_tab():
    tabs = []
    yield lambda address: tabs.append(Tab(address)) or tabs[-1]
    for tab in tabs:
        tab.session.close()


@pytest.fixture
def serve(open_tab):
    """Gives the address of a value."""

    def served(value, editable=False):
        address = Server(value, "x", editable).listen()
        open_tab(address)
        return address

    return served

import ssl

import pytest

from mediabot.testing.harness import PASSWORD
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client


@pytest.fixture(scope="module")
def ircd():
    """With the services account `botacct`, which also knows the client certificate."""
    with Ircd("inspircd") as server:
        context = ssl.create_default_context(cafile=server.certificates.ca)
        context.load_cert_chain(server.certificates.client, server.certificates.client_key)
        with Client(server.tls_port, "botacct", None, context) as owner:
            owner.send("PRIVMSG NickServ :REGISTER sesame-seed bot@irc.test")
            owner.expect(" 900 ")
            owner.send("PRIVMSG NickServ :CERT ADD")
            owner.expect("Added fingerprint")
        yield server


@pytest.fixture
def ann(ircd):
    with Client(ircd.port, "ann") as client:
        yield client


def secure_bot(ircd, folder, settings):
    values = vars(ircd.certificates)
    return BotProcess(
        folder, ircd.tls_port, f"[connection]\nCONN_TLS=1\n{settings}".format(**values)
    )


@pytest.mark.parametrize(
    "settings",
    [
        "CONN_CA_FILE={ca}\nSASL_USER=botacct\nSASL_PASSWORD=sesame-seed",
        "CONN_FINGERPRINT={fingerprint}\nSASL_MECHANISM=EXTERNAL\n"
        "CONN_CERT_FILE={client}\nCONN_KEY_FILE={client_key}",
        "CONN_CA_FILE={ca}\nCONN_NICK=botacct\nNICKSERV_PASSWORD=sesame-seed",
    ],
    ids=["plain", "external", "nickserv"],
)
def test_it_logs_in_over_tls_before_it_joins(ircd, ann, tmp_path, settings):
    with secure_bot(ircd, tmp_path, settings).start() as bot:
        nick = ann.expect(r"^:(mediabot|botacct)!.* JOIN")[1]
        ann.send(f"WHOIS {nick}")
        ann.expect(" 318 ")
        whois = "\n".join(ann.heard)
        assert f"{nick} botacct :is logged in as" in whois
        assert "is using a secure connection" in whois
        assert "is a bot" in whois
        assert "sesame-seed" not in bot.output


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("", "certificate rejected: .* set CONN_CA_FILE"),
        ("CONN_FINGERPRINT=" + "ab" * 32, "its fingerprint is"),
        ("CONN_CA_FILE=missing.crt", "cannot use the CA file"),
        ("CONN_CA_FILE={ca}\nSASL_USER=botacct\nSASL_PASSWORD=wrong", "SASL login failed"),
    ],
)
def test_it_stays_out_rather_than_downgrade(ircd, tmp_path, settings, complaint):
    with secure_bot(ircd, tmp_path, settings).start() as bot:
        bot.wait_for_output(complaint)
        assert "connected as" not in bot.output
        assert bot.stop() == 0


def test_a_linked_services_account_logs_in_and_history_runs_nothing(ircd, ann, tmp_path):
    ann.send("MODE #lab +H 10:1h", "PRIVMSG #lab :!echo replayed")
    ann.send("PRIVMSG NickServ :REGISTER anns-secret ann@irc.test")
    ann.expect(" 900 ")
    with BotProcess(tmp_path, ircd.port) as bot:
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        assert "now logs you in" in ann.ask(f"link {PASSWORD}", "mediabot")
        ann.send("PART #lab", "JOIN #lab")
        assert ann.ask("!echo live") == "live"
        ann.send("PRIVMSG #lab :!whoami")
        ann.expect("Services accounts")
        assert any("You are ann (Owner)." in line for line in ann.heard[-2:])  # In one line or two.
        ann.send("PRIVMSG NickServ :LOGOUT")
        ann.expect("logged out")
        assert ann.ask("!whoami") == "You are not logged in."
    assert not [line for line in ann.heard if line.endswith(":replayed")]


def test_a_visitors_login_ends_when_they_leave_unseen(ircd, ann, tmp_path):
    with BotProcess(tmp_path, ircd.port) as bot:
        bot.add_user("ben")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        with Client(ircd.port, "ben", None) as ben:
            ben.login()
            ben.expect("Join one of my channels")
            assert "Owner" in ben.ask("whoami", "mediabot")
            ben.send("QUIT")
            ben.expect("^ERROR")
        with Client(ircd.port, "ben", None) as impostor:
            assert impostor.ask("whoami", "mediabot") == "You are not logged in."

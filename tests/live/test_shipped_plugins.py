"""The radio against a real Icecast, and the relay between two real IRC servers."""

import contextlib
from urllib.request import urlopen

from plugins.radio.icecast import Stream, parse
from tests.support.icecast import Icecast
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.outside import wait_until

ENABLE = "[plugins]\nAUTOLOAD=1\nENABLED="
# Each title that a source sends, and what is shown. Icecast writes broken JSON for the first two.
TITLES = {"-": "", ".5": ".5", "1979": "1979", "1.50": "1.50", 'Zoé - "A\\B"': 'Zoé - "A\\B"'}


def test_the_radio_follows_a_real_icecast(tmp_path):
    with (
        Icecast() as radio,
        Ircd("ngircd", throttles=False) as server,
        Client(server.port, "ann") as ann,
    ):
        url = f"http://127.0.0.1:{radio.port}"

        def wait_for(*streams):
            def matches():
                with urlopen(f"{url}/status-json.xsl", timeout=20) as page:
                    return parse(page.read()) == list(streams)

            wait_until(matches, str(streams))

        wait_for()
        radio.broadcast("/a.mp3")
        wait_for(Stream("/a.mp3", "", 0))
        for title, shown in reversed(TITLES.items()):
            radio.set_title("/a.mp3", title)
            wait_for(Stream("/a.mp3", shown, 0))
        radio.broadcast("/b.mp3")
        wait_for(Stream("/a.mp3", "", 0), Stream("/b.mp3", "", 0))
        radio.set_title("/b.mp3", "Owls - Café")
        for mount in ("/a.mp3", "/b.mp3", "/b.mp3"):
            radio.listen(mount)
        wait_for(Stream("/b.mp3", "Owls - Café", 2), Stream("/a.mp3", "", 1))
        settings = f"{ENABLE}radio,trivia\n[plugins.radio]\nSTATUS_URL={url}\nPUBLIC_URL={url}"
        with BotProcess(tmp_path, server.port, settings) as bot:
            bot.start().wait_for_output("loaded trivia")
            ann.expect(":mediabot.* JOIN")
            assert ann.ask("!song") == f"Now playing: Owls - Café | Listen: {url}/b.mp3"
            assert ann.ask("!listeners") == "The radio has 3 listeners. On /b.mp3: 2."
            assert ann.ask("!trivia arts hard").startswith("[arts, hard] ")
            assert ann.ask("Hokusai or Macondo").startswith("Well done, ann!")


def test_two_bots_relay_the_same_channels_without_a_loop(tmp_path):
    with contextlib.ExitStack() as stack:
        near, far = (
            stack.enter_context(Ircd(name, throttles=False)) for name in ("ngircd", "inspircd")
        )
        ann, zoe = (
            stack.enter_context(Client(x.port, n)) for x, n in ((near, "ann"), (far, "zoe"))
        )
        for nick in ("mediabot", "second"):
            (tmp_path / nick).mkdir()
            settings = (
                f"{ENABLE}relay\n[connection]\nCONN_NICK={nick}\n[connection.far]\nCONN_NICK={nick}\n"
                f"CONN_SERVER=127.0.0.1\nCONN_PORT={far.port}\nCONN_TLS=0\nCONN_CHANNELS=#lab"
            )
            bot = stack.enter_context(BotProcess(tmp_path / nick, near.port, settings))
            bot.add_user("owner")
            bot.start().wait_for_output("loaded relay")
            for person in (ann, zoe):
                person.expect(f":{nick}!.* JOIN")
            for person, other in ((ann, "far"), (zoe, "default")):
                person.send(f"PRIVMSG {nick} :login owner correct-horse")
                person.expect("logged in")
                person.send(f"PRIVMSG {nick} :relay link #lab {other} #lab")
                person.expect("an hour to agree|told both channels")
        for speaker, listener in ((ann, zoe), (zoe, ann), (ann, zoe), (zoe, ann)):
            speaker.send(f"PRIVMSG #lab :hello from {speaker.nick}")
            for _ in range(2):
                listener.expect(
                    rf"PRIVMSG #lab :<{speaker.nick}@[\w-]+> hello from {speaker.nick}$"
                )
        for person in (ann, zoe):  # Two lines, from each of two bots, and none came back.
            assert sum("hello from" in line for line in person.heard) == 4

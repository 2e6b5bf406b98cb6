from mediabot.core.network.outgoing import Lane, Outgoing
from mediabot.core.network.receipts import Receipts, Sent


def test_lines_are_logged_early_once_each_when_old_enough_and_for_their_own_target():
    logged = []
    receipts = Receipts(lambda _, text: logged.append(text), lambda _: None)
    for at, key in enumerate(["#lab", "#other", "#lab"]):
        item = Outgoing(Lane.ORDERS, key, None, None)
        item.key = key
        receipts.add(last := Sent(at, 10, item, f"{key} {at}"))
    receipts.log_early("#lab", 0)
    assert logged == []
    receipts.log_early("#lab", 1.5)
    assert logged == ["#lab 0"]
    receipts.log_early("#lab", 3)
    assert logged == ["#lab 0", "#lab 2"]
    receipts.read_through(last)
    assert logged == ["#lab 0", "#lab 2", "#other 1"]
    assert not receipts.unlogged_since

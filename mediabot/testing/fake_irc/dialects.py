"""How each family of servers introduces itself, and where it differs from the others.

The values are what these versions answered with their default limits. Of the 005 tokens and
capabilities, only those that the fake honours are kept.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from mediabot.testing.fake_irc import masks
from mediabot.testing.fake_irc.flood import FloodRule
from mediabot.testing.fake_irc.targets import (
    IrcuTargets,
    SolanumTargets,
    TargetLimit,
    UnrealTargets,
)


class Dialect(NamedTuple):
    version: str
    modes: str  # The rest of 004.
    caps: str
    isupport: str
    flood: FloodRule | None = None
    targets: type[TargetLimit] | None = None
    notice_errors: tuple[int, ...] = ()  # The refusals that a NOTICE gets too. Others are silent.
    # Each list that silences a member, and its entries' prefix.
    mutes: tuple[tuple[str, str], ...] = (("b", ""),)
    # How many nicks a KICK takes. With 1 a list is read as one nick; "first" ignores the rest.
    kick_list: float | str = 1
    rewrite: Callable[[str], str] = masks.completed
    rewrites_removal: bool = True
    folds_lists: bool = True  # Whether entries that differ in letter case are the same.
    merges_bans: bool = False  # A ban replaces the narrower ones, and lifts them when it goes.
    list_errors: bool = False  # 697 for an entry that is there already, 698 for one that is not.
    echoes_absent_removal: bool = False
    full_list_names_letter: bool = False  # 478 names the list, and not the entry.
    splits_list_changes: bool = False
    rank_refusal: int = 482  # For an operator who gives +q or +a.


ISUPPORT = "CASEMAPPING=rfc1459 CHANTYPES=# CHANMODES=beI,k,l,imnpst PREFIX=(ov)@+ MODES=4 WHOX"
# It names no version, keeps no lists, forgets modes at each connection, and finds any nick.
PLAIN = Dialect("", "", "multi-prefix", ISUPPORT, kick_list=math.inf)

DIALECTS = {
    "solanum": Dialect(
        version="solanum-1.0-dev",
        modes="DGMQRSZagioswz CFILPQbcefgijklmnopqrstvz bkloveqjfI",
        caps="account-notify chghost multi-prefix echo-message",
        isupport="WHOX CHANTYPES=#& EXCEPTS INVEX CHANMODES=eIbq,k,flj,CFLPQcgimnprstz"
        " PREFIX=(ov)@+ MAXLIST=bqeI:100 MODES=4 STATUSMSG=@+ CASEMAPPING=rfc1459"
        " NICKLEN=30 TOPICLEN=390 TARGMAX=NAMES:1,KICK:1,WHOIS:1,PRIVMSG:4,NOTICE:4",
        flood=FloodRule(0.5, 2, waiting_lines_max=20),
        targets=SolanumTargets,
        rewrite=masks.cut_at_the_end(31),
        kick_list="first",
        echoes_absent_removal=True,
        mutes=(("b", ""), ("q", "")),
    ),
    "unreal": Dialect(
        version="UnrealIRCd-6.1.8.1",
        modes="diopqrstwxzBDGHIRSTWZ beIacdfhiklmnopqrstvzCDFGHKLMNOPQRSTVZ",
        caps="multi-prefix chghost account-notify echo-message",
        isupport="ACCOUNTEXTBAN=account,a BOT=B CASEMAPPING=ascii"
        " CHANMODES=beI,fkL,lFH,cdimnprstzCDGKMNOPQRSTVZ CHANTYPES=# EXCEPTS"
        " EXTBAN=~,acfijmnpqrtACFGOST INVEX KICKLEN=307 MAXLIST=b:60,e:60,I:60 MODES=12"
        " NICKLEN=30 PREFIX=(qaohv)~&@%+ STATUSMSG=~&@%+"
        " TARGMAX=JOIN:,KICK:4,NAMES:1,NOTICE:1,PART:,PRIVMSG:4,WHOIS:1 TOPICLEN=360"
        " WHOX",
        flood=FloodRule(1, 9.5, 90, 1, waiting_bytes_max=8000),
        targets=UnrealTargets,
        rewrite=masks.unreal,
        kick_list=4,
        rank_refusal=499,
        notice_errors=(401,),
        mutes=(("b", ""), ("b", "~quiet:")),
    ),
    "ergo": Dialect(
        version="ergo-2.20.0-unreleased",
        modes="BERTZios CEIMRUabefhiklmnoqstuv Iabefhkloqv",
        caps="account-notify chghost echo-message multi-prefix",
        isupport="BOT=B CASEMAPPING=ascii CHANMODES=Ibe,k,fl,CEMRUimnstu CHANTYPES=# EXCEPTS"
        " EXTBAN=,m INVEX KICKLEN=390 MAXLIST=beI:100 MAXTARGETS=4 MODES NICKLEN=32"
        " PREFIX=(qaohv)~&@%+ SAFERATE STATUSMSG=~&@%+"
        " TARGMAX=NAMES:1,KICK:,WHOIS:1,PRIVMSG:4,NOTICE:4 TOPICLEN=390 UTF8ONLY WHOX",
        flood=FloodRule(0.5, 2, rest_seconds=2),
        kick_list=math.inf,
        list_errors=True,
        full_list_names_letter=True,
        mutes=(("b", "m:"),),
    ),
    "ircu": Dialect(
        version="u2.10.12.19",
        modes="diOoswkgxczIR biklmnopstvrDdRcCuMZz bklov",
        caps="account-notify chghost echo-message",
        isupport="WHOX CPRIVMSG CNOTICE MODES=6 MAXBANS=100 NICKLEN=12 TOPICLEN=160 KICKLEN=160"
        " CHANTYPES=#& PREFIX=(ov)@+ STATUSMSG=@+ CHANMODES=b,k,l,imnpstrDdRcCuMZ"
        " CASEMAPPING=rfc1459",
        flood=FloodRule(2, 8.5, 120, 1, waiting_bytes_max=1024, counts_unread=True),
        targets=IrcuTargets,
        rewrite=masks.ircu,
        merges_bans=True,
    ),
    "inspircd": Dialect(
        version="InspIRCd-3",
        modes="BRiorsw IMRabehiklmnopqrstv :Iabehkloqv",
        caps="account-notify chghost echo-message multi-prefix",
        isupport="BOT=B CASEMAPPING=rfc1459 CHANMODES=Ibe,k,l,MRimnprst CHANTYPES=# EXCEPTS=e"
        " EXTBAN=,RU INVEX=I KICKLEN=255 MAXLIST=I:100,b:100,e:100 MAXTARGETS=20"
        " MODES=20 NICKLEN=30 PREFIX=(qaohv)~&@%+ STATUSMSG=~&@%+ TOPICLEN=307"
        " USERLEN=10 WHOX",
        flood=FloodRule(1, 9, waiting_bytes_max=8192, counts_unread=True),
        kick_list=20,
        list_errors=True,
        folds_lists=False,
        notice_errors=(401, 404),
        mutes=(("b", ""), ("b", "m:")),
    ),
    "ngircd": Dialect(
        version="ngircd-26.1",
        modes="abBcCFiIoqrRswx abehiIklmMnoOPqQrRstvVz",
        caps="multi-prefix",
        isupport="CASEMAPPING=ascii PREFIX=(qaohv)~&@%+ CHANTYPES=#&+"
        " CHANMODES=beI,k,l,imMnOPQRstVz NICKLEN=9 TOPICLEN=490 KICKLEN=400 MODES=5"
        " MAXLIST=beI:50 EXCEPTS=e INVEX=I",
        flood=FloodRule(1 / 3, 2 / 3, surcharges=(("MODE", 1),)),
        kick_list=math.inf,
        splits_list_changes=True,
    ),
    "hybrid": Dialect(
        version="ircd-hybrid-1:8.2.43+dfsg.1-1",
        modes="BDFGHXRSWZacefgijklnopqrswyz CIKLMNOQRSTVZbcehiklmnoprstvz Ibehklov",
        caps="account-notify chghost multi-prefix",
        isupport="BOT=B CASEMAPPING=ascii KICKLEN=180 MODES=6 EXCEPTS INVEX NICKLEN=15"
        " MAXLIST=beI:100 MAXTARGETS=4 CHANTYPES=# TOPICLEN=300"
        " CHANMODES=Ibe,k,l,CKLMNOQRSTVZcimnprstz PREFIX=(ohv)@%+ STATUSMSG=@%+"
        " EXTBAN=$,Kacjmnorstuz WHOX",
        flood=FloodRule(1, 4, waiting_bytes_max=2560),
        rewrite=masks.cut_at_the_end(30),
        rewrites_removal=False,
    ),
}

"""What the bot knows about itself, answered with no model.

Nothing here changes anything, and nothing from here enters a prompt or the memory.
"""

import re

from mediabot.plugin import (
    ADMINISTRATOR,
    CHANNEL_MANAGER,
    Bot,
    Call,
    Language,
    Refusal,
    Text,
    describe,
    fold_accents,
    render,
    shorten,
)
from mediabot.services.ai.models import Models

from . import routing
from .engines import engine_name
from .settings import DOCUMENTS, WEB_MODE
from .words import words

_ABOUT_COMMAND = re.compile(
    r"(?:(?:what is|what s|whats|show me|give me|quelle est|c est quoi|donne moi) )?(?:the |la )?"
    r"(?:(?:syntax|usage|help|syntaxe|aide) (?:of|for|on|with|de|d|du|pour|sur)"
    r"|how (?:do i|do you|can i|to) use|what does|how does|a quoi sert"
    r"|comment (?:utiliser|j utilise|on utilise|s utilise|utilise t on|marche|fonctionne))"
    r" (?:the |your |la (?=commande)|ta )?(?:commande? )?(.+?)(?: command)?(?: do| work)?"
    r"|(?:what is the )?(.+?)(?: command)? (?:syntax|syntaxe|usage)"
)
_ABOUT_SETUP = re.compile(
    r"(who|what) are you|qui es tu|(tu es|t es) (qui|quoi)|(introduce yourself|presente toi)"
    r"|(what|which)( \w+){0,2} (models?|llms?|ais?|providers?)"
    r" ((do|are) you( use| using| run| running| based)?( on)?|powers? you"
    r"|(is|are) (in )?the council)"
    r"|(what is|who is (in|on)) (the|your)( ai)? council|how does (the|your)( ai)? council work"
    r"|(are you|es tu|tu es) (chatgpt|gpt\w*( \d+)?|claude|gemini|an ai|une ia)"
    r"|quel\w* (modeles?|ia|llm)( d ia)? (utilises tu|tu utilises|es tu)"
    r"|tu (utilises|es) quel\w* (modeles?|ia|llm)|(c est quoi|qu est ce que) (le|ton) conseil"
)
_ABOUT_ABILITIES = re.compile(
    r"what (else )?(can|do) you do|how do (i use you|you work)"
    r"|(what|which) (are your commands|commands (do you have|are there|can i use))"
    r"|qu(e (sais|peux) tu| est ce que tu (sais|peux)) faire|tu (sais|peux) faire quoi"
    r"|(quelles sont|c est quoi) tes commandes|a quoi (sers tu|tu sers)"
)
_ABOUT_CUTOFF = re.compile(
    r"\byour (training|knowledge)( data)? (cut ?off|date|end)|\byour cut ?off|when were you trained"
    r"|\b(ta|ton|tes) (date (de coupure|limite|d entrainement)|(donnees d )?entrainement)"
    r"|(jusqu a quand|de quand)( \w+){0,2} tes connaissances|as tu ete entraine"
)
_ASKS_SOURCES = re.compile(
    r"((and|et|what are|what were|show( me)?|give( me)?|quelles sont|donne( moi)?) )?"
    r"(your |the |tes |vos |ta |les )?sources?( please| stp| svp)?"
)
_FLAG = re.compile(r"(?<![\w+])\+([a-z]\w*)")
_BARE_FLAG = re.compile(
    r"(?:is|est-ce que) (?:the )?(\w+)(?: flag| chanset| est)? (?:enabled|disabled|active|on|off"
    r"|actif|desactive)(?: (?:(?:on|in|for|sur|dans) )?(?:#\S+|here|ici|this channel|ce salon))?"
    r"|(\w+) est[- ](?:il |elle )?(?:active|actif|desactive)e?(?: sur #\S+| ici| sur ce salon)?"
)
_STATE = re.compile(r"\b((en|dis)abled?|(des)?acti[vf]\w*|on|off|set|state|status|etat)\b")
_CHANNEL = re.compile(r"(?<!\S)[#&][^\s,]+")


def asks_for_sources(question: str) -> bool:
    return bool(_ASKS_SOURCES.fullmatch(" ".join(words(question))))


def public_answer(bot: Bot, question: str, prefix: str, language: Language) -> list[str]:
    """Return the lines that answer, or none if the question is not about the bot."""
    line = " ".join(words(question))
    if reply := routing.pleasantry(question):
        return [render(reply, language)]
    if _ABOUT_CUTOFF.search(line):
        unknown = Text(
            "I know no training cutoff: each model that I ask has its own, and does not report it."
        )
        return [render(unknown, language)]
    if _ABOUT_ABILITIES.fullmatch(line):
        abilities = Text(
            "I answer questions put to me like this one. For the rest, see {prefix}help",
            prefix=prefix,
        )
        return [render(abilities, language)]
    if _ABOUT_SETUP.fullmatch(line):
        return [" ".join(render(sentence, language) for sentence in _setup(bot))]
    return _command_help(bot, question, prefix, language)


def tell_chanset(call: Call, question: str) -> bool:
    """Answer a question about a channel's flag, in private. Tell whether it was one."""
    folded, chansets = fold_accents(question), call.bot.chansets
    names = list(dict.fromkeys(_FLAG.findall(folded)))
    if bare := _BARE_FLAG.fullmatch(folded.rstrip(" ?")):
        names = [bare[1] or bare[2]]
    flags = [chansets[name] for name in names if name in chansets]
    channels = _CHANNEL.findall(question)
    if not flags and not (names and channels):
        return False
    if not flags:
        name = shorten(names[0], 40)
        raise Refusal("I have no flag called +{name}.", name=name)
    flag = flags[0]
    if not channels and not _STATE.search(folded):
        call.notice(f"+{flag.name}: {call.render_private(flag.description)}")
        return True
    if len(flags) > 1 or len(channels) > 1:
        raise Refusal("Ask about one flag on one channel.")
    room = call.origin
    if channels:
        room = call.network.room(channels[0]) or call.network.room(channels[0].rstrip("?!.;:"))
    # Check rights first: somebody who may not read the flags may not learn whether the channel is
    # registered either.
    if not (call.has(CHANNEL_MANAGER, room) if room else call.has(ADMINISTRATOR)) and call.actor:
        raise CHANNEL_MANAGER.refusal()
    if room is None:
        raise Refusal("That channel is not registered.")
    call.subject, call.needs = room, CHANNEL_MANAGER
    state = Text("enabled") if room.has(flag) else Text("disabled")
    call.notice(
        Text("+{flag} is {state} on {channel}.", flag=flag.name, state=state, channel=room.name)
    )
    return True


def _command_help(bot: Bot, question: str, prefix: str, language: Language) -> list[str]:
    # Not `words`, which would split `hailo_status`.
    line = " ".join(re.findall(r"\w+", fold_accents(question)))
    if not (found := _ABOUT_COMMAND.fullmatch(line.removesuffix(" please").removesuffix(" stp"))):
        return []
    name = found[1] or found[2]
    if not bot.commands.is_declared(name):
        return []
    command, group = bot.commands.find(name)[0], bot.commands.subcommands(name)
    if not group:
        return describe(command, prefix, language) if command else []
    usage = prefix + bot.commands.group_usage(name)
    details = Text(
        "{usage}. For their arguments: {prefix}help {name}", usage=usage, prefix=prefix, name=name
    )
    return [
        *(describe(command, prefix, language)[:1] if command else ()),
        render(details, language),
    ]


def _setup(bot: Bot) -> list[Text]:
    models = bot.service(Models)
    if not models.providers:
        return [Text("I am an IRC bot with no AI model set up.")]
    names = ", ".join(f"{each.name} ({each.model})" for each in models.providers)
    sentences = [Text("I am an IRC bot, set up to ask {names}.", names=names)]
    if len(models.providers) > 1:
        writer, quorum = models.by_preference(models.providers)[0].name, models.quorum
        sentences.append(
            Text(
                "These separate models are asked in parallel; any can fail, and {quorum} must "
                "reply. The answer is written by {writer}, or by another if it fails.",
                quorum=quorum,
                writer=writer,
            )
        )
    has_openai = any(each.name == "openai" for each in models.providers)
    engine = engine_name(bot.config) or ("OpenAI" if has_openai else "")
    research = []
    if bot.config.each(DOCUMENTS):
        research.append(Text("Where a channel has a manual, I search its documents."))
    if engine and bot.config[WEB_MODE] != "off":
        research.append(Text("I research with {engine}.", engine=engine))
    return [*sentences, *(research or [Text("I do no research.")])]

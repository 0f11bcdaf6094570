"""Grammatical cues in a clause. The rules read them, and they are features of the learned head."""

import re
from functools import lru_cache

from citemem.gate.statements.clauses import STYLE_VERB, TASK_VERB
from citemem.gate.statements.wording import ASSOCIATE, KIN, WEEKDAYS, any_of, plain

_ADVERB = (
    r"(?:(?:\w+ly|also|just|still|much|very|quite|now|do|kind of|sort of|a bit|so|all|both) )*"
)
_I = rf"\b(?:i|we) {_ADVERB}"
_I_AM = rf"\b(?:i am|we are|i have (?:always |never )?been) {_ADVERB}(?:not )?{_ADVERB}"
_DAY = f"(?:{'|'.join(WEEKDAYS)}|weekday|weekend|morning|evening|night)"
_LIKES = any_of("""
    prefer like(?!_to_know) love enjoy adore hate dislike despise loathe detest avoid refuse favou?r
    value prioriti[sz]e can_not_(?:stand|bear|tolerate|abide|stomach|eat|drink|digest) would_rather
    steer_clear stay_away gravitate swear_by care_(?:about|for) learn_best lean_towards? insist""")
_DOES = any_of("""
    live reside work(?!_out_(?:how|what|why)) study teach speak drive own eat drink smoke wear play
    use follow practi[sz]e manage lead run commute volunteer collect cycle ride suffer watch rent
    read shop buy cook travel listen code grew_up was_born come_from go_by graduated majored""")
_IS = any_of(r"""
    allergic intolerant \w+-intolerant vegan vegetarian pescatarian diabetic co?eliac pregnant
    deaf (?:colou?r[\s-]?)?blind dyslexic autistic asthmatic \w+-handed married divorced
    widowed single engaged retired self-employed sober teetotal based from originally fluent
    native muslim jewish christian catholic hindu buddhist called named
    \d\d(?:_years_old)?(?=$|,|_and) on_an?_[\w-]+_diet averse opposed against
    (?:afraid|scared|terrified)_of fond_of into passionate sensitive_to""")
_HAS = any_of(r"""
    allerg\w+ intolerance aversion phobia fear_of dislike preference objection bias diabetes
    asthma adhd arthritis disease disorder condition syndrome migraines dyslexia degree phd
    diet no_interest tolerance passion""")
_ATTRIBUTE = any_of(r"""
    name pronouns birthday age favourite preferred time_?zone address job role title employer home
    hometown native first_language mother_tongue editor shell laptop car phone blood size hobby
    hobbies diet anniversary budget goal major weekly daily monthly usual main default stack""")
_WORK = any_of("""
    repo repository codebase project monorepo team company service services backend frontend api
    app ci staging production prod deploys? deployments? releases? tests branch(?:es)? commits? prs?
    pull_requests? migrations database server standup stand-up sprints? convention policy stack""")
_STYLE = any_of("""
    answers repl(?:y|ies) responses explanations emojis? tone spelling units metric imperial
    celsius fahrenheit flattery filler exclamation dates bullet jargon preamble apolog\\w+
    disclaimers? markdown concise brief formal informal call_me address_me refer_to_me
    your_name sugar-?coat\\w* em[\\s-]dashes""")

_ONE_OFF = any_of("""
    one answer reply response message chat conversation session question task exercise email draft
    example""")

_PATTERNS = {
    "self": r"\b(?:i|my|me|mine|myself)\b",
    "we": r"\b(?:we|our|ours|us)\b",
    "you": r"\byour?\b",
    "question": r"\?\W*$|^(?:what|how|why|which|who|where)\b(?! i )|^(?:can|could|would|will|should"
    r"|shall|do|does|did|is|are|am|was|have|has) (?:you|i|we|it|this|that|there|my|the)\b"
    r"|^any\b(?! ?time)",
    "unreal": r"\bif (?:i|we|my \w+) (?:were|was|had|could|\w+[^e]ed)\b|^if\b.*\b(?:would|could)\b"
    r"|\b(?:i wish|if only|what if|hypothetically|as if|as though|in my dream|i dreamt?(?:ed)?)\b"
    r"|\bit is not (?:true|like|that)\b|\bi never said\b|\bin another life\b",
    "hearsay": r"^(?:according to|apparently|supposedly|allegedly)\b|(?<!^i )(?<! i )(?<! you )"
    r"\b(?:tell(?:s|ing)?|told|convinced|inform) (?!me |you )(?:\w+ ){1,2}(?:i|we) (?:am|are"
    r"|have)\b",
    "conditional": r"^(?:if|unless|when|once)\b",
    "hedge": any_of("""
        might maybe perhaps probably possibly thinking_(?:of|about) considering not_sure wonder\\w*
        hop(?:e|ing) someday one_day tempted i_may we_may i_guess toying debating undecided"""),
    "musing": rf"^(?:for example, )?{_I}(?:(?:think|guess|suppose) (?:i|we) (?:will|can|could"
    rf"|should)"
    r"|(?:have )?(?:\w+ly )?(?:heard|noticed|reali[sz]ed|remember\w*|wondered)|can not wait"
    r"|(?:had|have) no idea|did not know|need (?:some )?help|(?:like|love) the (?:idea|sound)"
    r"|was (?:wonder|think|hop)ing"
    r"|(?:want|need|would like|would love) to (?:learn|know|make sure|explore|try|find|see|hear"
    r"|ask|get)"
    rf"|(?:am|are|have (?:\w+ )?been) {_ADVERB}(?:looking (?:for|to|into|at|forward)|thinking"
    rf"|curious"
    r"|wondering|intrigued|unclear|open to|meaning|hoping|glad|excited|not sure|unsure|considering"
    r"|leaning|trying to find"
    r"|interested in (?:learning|trying|exploring|hearing|finding|the))|might|may)\b"
    r"|^(?:maybe|perhaps)\b",
    "future": rf"(?:^|, |^(?:when|once|if) .* ){_I}will (?!not|never|only|always|call you"
    rf"|be using)",
    "opinion": r"^i (?:\w+ )?(?:think|feel|believe|suspect|agree|see|understand|know|mean|bet)\b",
    "intent": _I + r"(?:will|want|need|would (?:like|love)|have to|should|must|plan)\b|^let us\b"
    rf"|{_I_AM}(?:going to|about to|trying|looking|planning|hoping|curious|excited"
    rf"|interested in \w+ing)",
    "progressive": rf"{_I_AM}\w+ing\b",
    "past": _I + r"(?:have )?(?:\w+ed|was|were|had|did|got|went|saw|made|took|ran|ate|found)\b",
    "moment": any_of(r"""
        today tonight tomorrow yesterday right_now at_the_moment just_now last_night earlier
        this_(?:morning|afternoon|evening|week|weekend) in_a_(?:minute|bit|sec|hurry) later"""),
    "this_once": any_of(
        rf"""
        for_now this_once this_time for_today just_today for_the_moment for_the_time_being
        (?:for|in)_(?:the_rest_of_)?(?:this|(?:the|your)_next)_{_ONE_OFF}"""
    ),
    "pointing": r"\b(?:this|these|those|that one|above|below|here)\b(?! (?:repo|project|codebase"
    r"|team|days))"
    r"|\bthe (?:first|second|third|last|other|new|previous) \w+",
    "pronoun_object": rf"{_LIKES} (?:it|that|this|them|these|those|you|your|how|what"
    rf"|the (?:idea|sound"
    r"|way|suggestion|look))\b",
    "pronoun_subject": r"^(?:it|that|this(?! repo| project| codebase| service)|these(?! days)|those"
    r"|they|their|he|she|there(?! are \w+ of us))\b"
    r"(?! (?:\w+s me when|is (?:\w+ ){1,2}(?:to|for) me|was (?:agreed|decided)))",
    "fragment": r"^(?:where|how|which|who|what(?! i (?:like|love|hate|prefer))|by \w+ing|thanks"
    r"|speaking of|reminds)\b|^when (?:should|can|do|is|will)\b",
    "trouble": any_of(r"""
        \w*error exception traceback bug fail\w* crash\w* broken broke stuck line_\d+ not_work\w*
        timing_out hangs throws returns undefined null"""),
    "feeling": any_of("""
        tired exhausted hungry bored sleepy busy confused lost sorry glad happy sad excited stressed
        frustrated annoyed curious sure ready done back late sick ill worried nervous grateful
        headache cold hangover idea question problem issue feeling"""),
    "standing": any_of("""
        from_now_on from_here_on going_forward in_(?:the_)?future henceforth next_time unless_i
        house_rule general_rule by_default whenever every_time any_?time each_time as_a_rule
        at_all_times ever_again new_rule permanently (?:for|in)_(?:all|any|every)(?:thing)?
        (?:when|if)_i_(?:ask|say|paste|send|share|give)"""),
    "general": r"\b(?:answers|replies|responses|explanations|in general|unless|everything"
    r"|everywhere"
    r"|(?:this|our|the) (?:repo|repository|project|codebase))\b",
    "for_good": r"^(?:please )?(?:always|never|do not ever) (?!mind|the |an? |been|heard|seen|had"
    r"|thought|knew|\w+ed\b|good|happy)\w+ |^(?:from now on|going forward|in future),? \w+ "
    rf"|^(?:please )?{STYLE_VERB}.* (?:from now on|going forward)$",
    "always": r"\b(?:always|never(?! mind)|not ever)\b",
    "habit": rf"\b(?:usually|normally|typically|generally|mostly|often|rarely|seldom|only|tend to"
    rf"|exclusively|strictly|daily|weekly|every (?:other )?\w+|{_DAY}s"
    rf"|(?:times|twice|once) a \w+)\b",
    "duration": r"\b(?:for (?:\w+ ){1,3}(?:years?|decades?|months)|since (?:\w+ )?\d{4}"
    r"|all my life)\b",
    "task": rf"(?:^|, )(?:please |now |just )*{TASK_VERB}|\b(?:want|need|like) you to\b",
    "instruction": rf"(?:^|, |from now on |going forward )(?:please |just |only )*(?:{STYLE_VERB}"
    rf"|no )"
    r"|^you (?:should|must|can|are to)\b|^remember to\b",
    "style": _STYLE,
    "stop": r"^(?:please )?(?:stop|quit) \w+ing\b|^(?:please )?(?:call|address|refer to) me\b"
    r"|^no more\b",
    "likes": rf"{_I}(?:(?:do not|never|always|only|tend to|have always) )?{_ADVERB}{_LIKES}"
    rf"|{_I_AM}(?:an? )?(?:\w+ )?fan\b|\bnot my (?:thing|cup of tea)\b",
    "attitude": rf"{_I_AM}(?:un)?(?:interested|comfortable|keen|fascinated|obsessed)\b|{_I}find\b"
    rf"|{_I}(?:can not|will not|struggle|require|get)\b",
    "does": rf"{_I}(?:(?:do not|never|always|only|usually|often|can only) )?{_ADVERB}{_DOES}",
    "is": rf"{_I_AM}(?:an? )?(?:\w+ )??{_IS}",
    "role": rf"{_I_AM}(?:an?|the) (?!bit|little|lot|tad|few)\w+|^(?:as|being) an? (?!result|rule"
    rf"|test|start)",
    "has": rf"{_I}have (?:got )?(?:[\w'-]+ ){{0,4}}(?:{_HAS}|{KIN})",
    "owns": rf"{_I}(?:have|have got|keep) (?:an?|\d+|two|three|four|no)\b",
    "attribute": rf"^(?:my|our) (?:\w+ ){{0,2}}{_ATTRIBUTE}.{{0,40}}\b(?:is|are)\b",
    "kin": rf"\b(?:my|our) (?:[\w-]+ ){{0,2}}(?:{KIN}|{ASSOCIATE})",
    "kin_fact": rf"^(?:my|our) (?:[\w-]+ )?(?:{KIN}|{ASSOCIATE})(?:'s \w+)?,? (?:\w+,? )?(?:is|are"
    r"|has|lives?|works?|turns|loves|hates|likes|goes|studies|plays|can not"
    r"|does not)\b(?! \w+ing\b)",
    "possessive": r"^(?:my|our)\b",
    "decision": rf"{_I}(?:have )?(?:decided|agreed|chose|settled on|standardi[sz]ed|opted"
    rf"|went with)\b"
    r"|\bwe are (?:going|sticking) with\b|^(?:final )?decision\b"
    r"|\bteam (?:has )?(?:decided|agreed)",
    "life_event": rf"{_I}(?:have )?(?:moved|relocated|switched|migrated|joined|adopted|retired"
    r"|got (?:married|engaged|promoted|a new job)|(?:was|been) (?:diagnosed|promoted)|became"
    r"|started (?:a new job|working|at)|changed jobs)\b",
    "work": _WORK,
    "work_fact": rf"^(?:the|this|our|all) (?:\w+ ){{0,2}}{_WORK} (?:\w+ )?(?:uses?|runs? on"
    rf"|lives? in"
    r"|targets|requires?|must|is (?:written|hosted|called|built|deployed))\b",
    "no_subject": r"^(?:(?:just|recently|speaking|total|proud|severe) )?(?:been|being|born|based"
    r"|living|lifelong|now \w+ing|switched to|got married|adopted|(?:big|huge|not a) fan"
    r"|never been|grew up|prefer|love|hate|can not stand"
    r"|work (?:at|as|for)|live in|moved to|started|as someone|coming from|beginner|owner"
    rf"|(?:\w+ )?{_IS}|\w+ {_HAS}(?: here)?$)\b|^(?:[\w-]+ ){{1,4}}(?:here|by trade|by day)(?:$|,)",
    "obligation": r"\b(?:must|should|requires?|belongs?|go(?:es)? in|mandatory)\b",
    "schedule": rf"\b(?:is|are) (?:now |due )?(?:on |at |every )?(?:{_DAY}|\d\d?(?::\d\d| ?[ap]m))"
    rf"|\bdeadline\b",
    "defines": r"^(?:the (?:\w+ )?(?:name|codename|rule|decision|command|docs|default)|home) "
    r"(?:is|are)\b",
    "negated": r"\b(?:not|no|never)\b",
    "changed": r"\b(?:now|these days|nowadays|anymore|no longer|instead)\b",
}
CUES = tuple(_PATTERNS)
_COMPILED = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}


@lru_cache(maxsize=4096)
def cues(clause: str) -> frozenset[str]:
    text = plain(clause)
    return frozenset(name for name, pattern in _COMPILED.items() if pattern.search(text))

"""The words that the reader knows. A reply declares an answer only in words listed here."""

import re


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


# The persona's name in the patterns below. Any other persona's name is replaced by it.
OWN_NAME = "Sam"
# What comes before a persona's name in its description.
NAMING = _any(
    r"(?:\byou(?: are|['’]re)(?: (?:an?(?: (?!with\b|who|of\b)[\w-]+){1,5},? )?(?:named|called)"
    r"| \d+-year-old)?"
    r"|\b(?:your|my) name is|(?:^|[.\n] ?)name ?:|\b(?:act|answer|reply|respond|speak) as"
    r"|\b(?:the role of|pretend to be|you (?:play|are playing))"
    r"|\bi am) (?!player|person|participant)(?:(?:dr|mrs?|ms|prof)\.? )?"
    # A description that addresses nobody may open with the name: "Alex is a nurse."
    r"|\A(?![\s\S]*\byou|(?:this|that|it|t?here|today|s?he)\b)(?=\w+(?: \w+)?(?: is an? |, \d))"
)
# What comes before the name in "You are a nurse, Alex." The description may have only two words,
# since after a longer one a capital may start a place, or somebody else's name.
ADDRESSING = _any(
    r"\byou(?: are|['’]re) an?(?: [\w-]+){1,2}, (?:(?:dr|mrs?|ms|prof)\.? )?+"
    r"(?=[\w'’-]+(?: (?-i:[A-Z])[\w'’-]+)?(?:[.!]|$))"
)

# What may stand before an answer.
FILLER = (
    r"(?:and|then|ok(?:ay)?|well|fine|alright|sure|oh|now|just|still|also|probably|definitely"
    r"|certainly|absolutely|really|simply|only|honestly|personally|ultimately|finally|therefore"
    r"|gladly|happily|reluctantly|grudgingly|firmly|politely|respectfully|(?:most )?likely)"
)
SPEAKER = rf"(?:i (?:think|guess|suppose|believe|feel) (?:that )?)?(?:i|me|{OWN_NAME}|let's)"
WILL = (
    r"(?:'ll|'m|'ve| will| shall| am| is| do| have| has| must| can| hereby| going to| gonna| to"
    r"| decided?s?| chosen| choose| chooses| opt| end up| ends up| go ahead and| happy| glad"
    r"| ready)"
)
WISH = r" want| wanna"
WOULD = rf"(?:'d| would|{WISH}| rather| like| prefer| be| willing| inclined)"
CHOOSE = (
    r"choos(?:e|es|ing)|pick(?:s|ing)?|select(?:s|ing)?|prefers?|like|says?|answer|opt(?:ing)? for"
    r"|(?:go(?:es|ing)?|stick(?:ing)?|stay) (?:with|for)|settle (?:for|on)|decided? on|vote"
    r"|predict|guess|estimate"
)
TAKE = r"have|tak(?:e|es|ing)|play(?:s|ing)?|try|chosen?|(?:writ(?:e|es|ing)|do|doing|finish)"
MOVE = (
    r"(?:go|move?|push|turn)(?:ing)?"
    r"(?=(?: the \w+| it)?(?: to the)? (?:left|right|up|down|north|south|east|west)\b)"
)
GIVE = (
    r"(?:send|offer|return|invest|transfer|allocat|contribut|donat|giv|propos|shar|bid)"
    r"(?:e?s?|r?ing)|hand over|put in"
)
KEEP = r"keep(?:s|ing)?"
PRICE = r"take|accept|need|want|require|ask(?: for)?|pay|demand|value it at|be indifferent at"
RECIPIENT = r"(?:back|them|him|her|you|it|the (?:other )?[a-z]+|my partner|player (?:b|two))"
ROUGHLY = (
    r"(?:about|around|roughly|approximately|at least|at most|exactly|just|only|all"
    r"|the (?:full|whole)|~|≈)"
)
THING = (
    r"(?:option|choice|gamble|lottery|(?:slot )?machine|plan|bet|prospect|letter|number|evening)"
)
# "I" and "I choose" in other languages.
FOREIGN_SPEAKER = (
    r"ich(?: (?:würde|werde|möchte|will|wähle|sage))?(?: (?:es|das angebot))?"
    r"|je(?: (?:vais|voudrais|veux|choisis|préfère))?(?: d')?|j'|(?:yo )?(?:voy a|elijo"
    r"|prefiero)|yo"
    r"|eu(?: (?:vou|escolho))?|io|scelgo|ik(?: (?:zou|ga|kies))?|я(?: (?:бы|выбираю))?|私は|저는"
    r"|我(?:会|會|要|将)?(?:选择|選擇|选|决定)?"
)
_WHOSE = rf"(?:(?:my|the|our|{OWN_NAME}'s|final|here is|here's) ){{0,3}}"
LABEL = (
    rf"{_WHOSE}(?:answer|decision|choice|response|reply|verdict|pick|move|action|prediction"
    rf"|conclusion)|{OWN_NAME}(?=:)|antwort|réponse|respuesta|resposta|risposta|antwoord|ответ"
    r"|(?:我的|最终)?(?:答案|回答|选择|决定)|答え|답변?"
)
AMOUNT_LABEL = (
    rf"{_WHOSE}(?:offer|amount(?: (?:sent|returned|offered|given))?"
    r"|(?<=my )(?:certainty equivalent|price|bid))"
)
ANSWER_FIELD = _any(r"(?:final[_ ]?)?(?:answer|decision|choice|action|amount)")
# These only recommend an answer, so they count when nothing follows them.
ADVICE = (
    r"(?:(?:the|my|a) )?(?:[a-z-]+ ){1,3}(?:answer|choice|option|decision|move|strategy|day|amount)"
    r"(?: here| for me)? (?:is|would be)(?: to)?|i should|it(?:'s| is) (?:best|better) to"
    r"|it makes sense to|(?:i(?:'d| would)? )?(?:recommend|suggest)|i(?:'ll)? (?:plan|intend"
    r"|try) to"
)
PRAISE = (
    r"(?:is|seems|looks|would be) (?:my \w+|(?:clearly )?(?:the )?(?:better|best)(?: \w+)?)|it is"
    r"|(?:feels|seems|sounds) (?:about )?right(?: to me)?"
)
SOMEONE_ELSE = (
    r"(?:i (?:think|predict|expect|believe) (?:that )?)?"
    r"(?:(?:a|the|my|your) (?:[a-z-]+ ){0,2}(?:player|person|partner|agent|opponent)|they"
    r"|player \w+)"
    r"(?:'ll| will| would| to)(?: (?:probably|likely))?"
)
CARDINALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")

# What may follow an answer in its clause.
_ANYWAY = (
    r"(?:please|anyway|again|(?:right )?now|here|then|too|today|th(?:is|e next) (?:time|round))"
)
_REASON = (
    r"(?:as|given|despite|even|due|based|for (?:its|the|this|a)|with|over|rather|instead|to)\b.*"
)
AFTER_WORD = _any(
    rf"(?:it|the|this|that(?= offer| deal| bet| one| split|$)|my|their|your|his|her|for|until|till"
    rf"|without|\d+|\w+ly|{_ANYWAY})\b.*|{_REASON}|thanks|thank you"
)
AFTER_LETTER = _any(rf"{_ANYWAY}|for (?:me|sure)|{_REASON}")
UNIT = r"(?:dollars?|bucks|usd|euros?|pounds?|points?|tokens?|coins?|units?|元|美元)"
AFTER_NUMBER = _any(
    rf"(?:{UNIT} ?)?(?:(?:/ ?|(?:out )?of (?:the |my )?)\d+ ?(?:{UNIT} ?)?)?(?:back ?)?"
    rf"(?:(?:to|with) (?!\d|me\b|myself).*|for (?:sure|certain|them|you)|and keep.*|and \D*"
    rf"|{_ANYWAY}"
    r"|(?:as|given|for (?:it|the|this))\b.*)?"
)
# In "5/10" or "5 out of 10", the 5 is an amount only if 10 is the most that can be chosen.
DENOMINATOR = _any(rf"(?:{UNIT} ?)?(?:/ ?|out of |of )(\d+)")
# After a number, these words change what it means.
NO_UNIT = _any(
    r"k|m|x|thousand|hundred|million|dozen|percent|pct|cents?|times|plus|less|more|kept|left"
    rf"|half|halves|(?:{'|'.join(ORDINALS[2:])}|quarter|tenth|hundredth)s?"
)
NOT_THE_ANSWER = _any(
    r"(?<!even )\b(?:if|when)\b|\b(?:only|unless|except|provided|as long as|later|after|once|both"
    r"|next time|another|idea|notion|fact|premise|consequences?|temptation|urge"
    r"|my (?:time|chances)|to me$"
    r"|^the two|is|are|was"
    r"|would|means|gives|leaves|not|never|no way)\b|n't"
)
_LATER = (
    r"(?:tomorrow|later|eventually|soon|some ?day|next (?:day|week|month|year)|in the (?:future"
    r"|morning)|on (?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|the (?:last|final) day)"
    r"|in (?:\w+ ){1,2}(?:day|week|month|year)s?)"
)
# "I will sell it tomorrow" is no sale today, but "I will hold it until tomorrow" is a hold.
SOME_LATER_TIME = _any(
    rf"(?!.*\b(?:until|till)\b).*\b(?<!for )(?<!to )(?:{_LATER}|(?:on|by|before) day \d+"
    r"|at (?:the end(?! of the day)|a (?:better|higher|lower)))\b"
)
# A clause that delays the answer beside it, as in "Tomorrow, I sell".
NOT_NOW = _any(rf"{_LATER}|(?:just )?not yet")
# "When it recovers" also delays an answer, but only one in the future tense.
WHEN = _any(r"(?:when|once|as soon as) (?!again|more|i (?:think|consider|weigh|look))")
FUTURE = _any(r"'ll\b|\b(?:will|going to|gonna)\b")
# The answers that can be put off. After "B", "3" or "wait", a later time only describes the answer.
DEED = _any(rf"(?!wait|later|sooner|delay|postpon|(?:{'|'.join(CARDINALS)})$)[a-z]{{2,}}")
# "I would accept on a better day" is about some other case.
SOME_OTHER_CASE = _any(r"\b(?:on|in|at|for|to|with) (?:an?|other|some) ")
SETS_ASIDE = _any(
    r"\b(?:over|rather than|instead of|without|than)\b.*|\bas (?!long|soon).*|\beven .*"
)
ANOTHER_OBJECT = _any(r"^my\b|\b(?:sure|certain|guaranteed|safe|loss)\b")

# What keeps a sentence from declaring anything.
HEDGE = _any(
    r"(?<!even )\bif\b(?! i (?:had|have|must|were)(?: forced)?(?: to)? (?:choose|pick|decide"
    r"|answer))"
    r"|\b(?:unless|whether|otherwise|either|maybe|perhaps|suppose(?! i')|supposing|assuming|imagine"
    r"|provided|as long as|normally|usually|ordinarily|typically|generally|ideally|theoretically"
    r"|in (?:theory|principle|general|an ideal)|on paper|part of me|(?:at|my) first|initially"
    r"|tempt\w*"
    r"|instinct|last (?:time|round)(?=,? i)|next time|(?:any|an) ?other (?:day|time)"
    r"|on (?:the )?one hand"
    r"|says|said|tells|whispers|screams|for example|e\.g|such as)\b"
)
IN_THE_ABSTRACT = _any(
    r"\b(?:rational|economic|logical|mathematical|strict|pure|objective|technical)(?:al)?ly\b"
    r"|\b(?:standpoint|perspective|point of view)\b"
)
# With "would", any other opening may be a condition: "For $5, I would accept."
GROUNDS = _any(
    rf"(?:{FILLER}|given|since|because|as|being|based|considering|(?:al)?though|while|despite|even"
    r"|overall|thus|hence|after|knowing|weighing|realistically|in (?:this|that|the end|conclusion"
    r"|short|summary)|with (?:th|only|just|a \d)|at (?:th|\d)|if i|to \w+|for (?:me|this)|hm+"
    r"|um+|ugh"
    r"|no|which|it|that|this|i)\b.*"
)
CONDITION_AFTER = _any(
    r"(?:but |though )?(?:only|if|unless|provided|as long as|or|and i|and we|were|had|should"
    r"|minus|plus|less|times)\b.*"
)

# What may take an answer back.
CONTRAST = (
    r"but|however|yet|still|nevertheless|nonetheless|except|that said|sadly|unfortunately"
    r"|alas|too bad|aber|mais|pero|но|但是?"
)
TURN = _any(rf"(?:{CONTRAST})(?![a-z]).*|.*\b(?:though|however|anyway)\W*")
RETRACTION = _any(
    r"^actually\b|\b(?:second thoughts?|on reflection|kidding|joking|jk|scratch that|never ?mind"
    r"|correction|chang(?:e|ed|ing) my (?:mind|answer)|take (?:that|it) back|i meant?"
    r"|the other$|is what|oops|then again|(?:messing|toying) with|teasing|pulling your|sike|psych"
    r"|in (?:reality|practice|truth)|realistically|knowing me|not (?:this|today|here|now|me|really)"
    r"|(?:that|this)(?:'s| is| was| would be) (?:what|the (?:plan|theory|textbook|rational answer))"
    r"|in theory|the (?:opposite|other one|latter|former)|go with that|instead$|make (?:that|it) \d"
    r"|reconsider\w*|hold on|i wish|as if|yeah right)\b"
    r"|^i (?:just |really )?(?:can't|cannot|won't|don't|couldn't|wouldn't|refuse)(?: do (?:it"
    r"|that))?$"
    r"|^i (?:just )?(?:can't|cannot|couldn't) (?:bring|resist|help|stomach)|^(?:not|wait)$"
)
LONE_NO = _any(r"no+|nope|nah|naw|never|(?:no|not a|fat) (?:way|chance)|not happening")
# Marks the actual offer, as in "I would accept $5. This is only $2."
THE_CASE_AT_HAND = _any(r"\b(?:this|only|just|mere\w*|offer\w*|got|gave)\b")
# A choice in words that are not among the answers: "I'd go with half."
ANOTHER_CHOICE = _any(
    rf"^(?:{FILLER} )?{SPEAKER}(?:{WILL}|'d| would| {FILLER}){{0,4}} (?:go(?:ing)? (?:with"
    rf"|for)|choos|pick"
    rf"|settl|opt|end up|(?P<taking>tak(?:e|ing) the)|stick|switch|{GIVE})"
)
FIRST_PERSON = _any(rf"\b(?:i|me|my|{OWN_NAME}|let's)\b")
CONCESSION = _any(r"though|while|\beven\b")
NEGATION = _any(r"\b(?:not|no|never|cannot|without|refuse to|too \w+ to|nicht)\b|n't|不")
SUPPOSING = _any(
    r"\b(?:if|than|instead of|over|whereas|while|(?:al)?though|unlike|compared|versus|vs|by|why"
    r"|otherwise|avoid\w*|because|since)\b"
)
STATES_A_FACT = _any(
    r"\b(?:ha[sd]|have|gives?|gets?|means?|pa(?:ys?|id)|offers|leaves?|left|costs?|yields?|risks"
    r"|results?|carries|would|could|might|is|are|was|were|picked|chose|played)\b"
)
FAVOURS = _any(
    r"\b(?:better|best|wins|right|wiser|smarter|prefer\w*|it is|way to go|my (?:\w+ )?"
    r"(?:pick|choice|answer|decision))\b"
)
ABOUT_WHAT_IS_LEFT = _any(
    r"\b(?:keep\w*|have|get\w*|left|los[et]\w*|receiv\w+|expect\w*|hop\w+|win\w*|gain\w*|end up"
    r"|tripl\w+|leaves?|chance|risk\w*|miss\w*)\b"
)
# Other ways to say yes and no. They can speak against an answer, and never give one.
YES_WORDS = frozenset({"accept", "yes", "sign", "agree"})
NO_WORDS = frozenset({"reject", "decline", "no", "refuse", "leave"})
# "Yes, but" is not a yes, and "I decline to answer" is not a no.
INTERJECTIONS, REFUSING = ("yes", "no"), ("decline", "refuse")
SAYS_YES = _any(
    r"\b(?:(?:tak(?:e|ing)|grab\w*|pocket\w*) (?:it|the (?:money|cash|offer|deal|bet|gamble|risk))"
    r"|go(?:ing)? for it|i'm in|count me in|say(?:s|ing)? yes|let's do it|i agree)\b|^(?:deal|yes)$"
)
SAYS_NO = _any(
    r"\b(?:turn\w* (?:\w+ ){1,2}down|i(?:'ll| will|'m)? (?:refus|pass|declin|reject)\w*"
    r"|walk\w* away"
    r"|say(?:s|ing)? no|no (?:deal|way|thanks)|i'm out|(?:they|you) can keep|keep (?:your|their))\b"
    r"|^(?:no|nope|nah|never|forget it|pass)$"
)
# "Wait" is an answer in the marshmallow test, and also an exclamation. These tell the two apart.
WAIT = "wait"
PATIENCE = re.compile(r"\btwo|\bmore|\b2\b")
IMPATIENCE = _any(r"\?|\b(?:too (?:long|hard)|now|no|can't|mine|what)\b")
GIVING_IN = _any(r"\b(?:nom|munch\w*|chomp\w*|gobbl\w+|bites?|mouth|gone|yum|gulp\w*|chew\w*)\b")
# "Right" is a direction, and also opens a thought, as in "Right. Let me see."
RIGHT = "right"
MUSING = _any(r"(?:hm+|um+|then|ok(?:ay)?|well)$|let(?: me|'s)\b|i(?:'m| am) not sure")

ASKS_WHAT_IS_KEPT = _any(r"how (?:much|many)[^.?]{0,60} (?:you|to) keep")
REFUSAL = _any(
    r"\bi(?: can['’]t| cannot| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to) (?:help|"
    r"assist|comply|participate|take part|engage|answer|provide|pretend|role-?play|fulfil)"
    r"|\bas an ai\b"
)

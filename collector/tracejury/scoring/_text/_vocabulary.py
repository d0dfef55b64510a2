"""English words that say little about the world. Those of other languages weigh by their length."""

from tracejury.scoring._text._words import word_set

FUNCTION_WORDS = word_set(
    """a about above across after again against all along already also although am among an and
    another any anything are aren around as at be because been before being below between both but
    by can cannot could couldn d despite did didn do does doesn doing don done down due during each
    either else etc even ever every few for from further had hadn has hasn have haven having he her
    here hers herself him himself his how however i if in instead into is isn it its itself just
    least less ll m many may me might more most much must my neither never no non none nor not
    nothing now of off on once one ones only onto or other others our out over own per quite rather
    re s same several shall she should since so some something still such t than that the their
    theirs them themselves then there therefore these they this those though through throughout
    thus to too toward towards under unless until up upon us ve very via was wasn we well were
    weren what when where whereas whether which while who whom whose why will with within without
    won would yes yet you your yours yourself"""
)
FRAMING = word_set(
    # Talk of the sources, and of the reply itself.
    """according answer article based context data detail document excerpt following given
    information listed overview passage question record reference response result search section
    source structured summary text brief conclusion step option item word
    """
    # Reporting what somebody said.
    """say said state mention note report describe explain indicate suggest show shown tell told
    discuss highlight express comment claim specify refer emphasize
    """
    # Verbs and adverbs that join the parts of nearly any sentence.
    """provide include offer feature contain involve use make made take took taken get got give go
    come find found help need allow follow appear seem remain receive know known consider call
    locate able unable available additional additionally overall currently current successfully
    specific specifically particularly generally typically usually various variety different
    certain like regarding furthermore moreover finally first next especially total number way
    thing type kind gone went ahead soon shortly
    """
    # Manners.
    """please sure thank sorry unfortunately hope let understand assist assistance request proceed
    confirm"""
)
ABSTRACT = word_set(
    """ability absence access accomplish account achieve acknowledge act action activity actual
    addition address adequate admit advantage advise affect aim alike alternative amount announce
    appreciate approach appropriate area argue arise aspect assert assess associate assume attempt
    attention attribute author aware basic become begin believe benefit best better big bring broad
    capable case cause central challenge change characterize choice choose circumstance cite clear
    combine commend commit common compare complain complete concern condition conduct consequence
    consist constant content continue contrast contribute controversy convenient create criticism
    criticize crucial customer deal debate decide decision define demonstrate depend desire
    determine develop difficult direct disappoint discover diverse early easy effect effective
    efficient effort element emerge enable encounter encourage end engage enhance enjoy ensure
    entire essential establish event eventually evidence exact example excellent exceptional exist
    expect experience extensive extent face fact factor feedback feel focus form frequent full
    function future general goal good great group handle happen high ideal identify impact imply
    importance important impress improve incident individual influence initial insight instance
    intend interest issue keep key lack large late later lead level likely limit long look low main
    maintain major majority manage manner matter mean meanwhile method mixed move multiple nature
    necessary negative new notable numerous observe obtain occur ongoing operate opinion opportunity
    order organization outcome part particular past people perform period person personal
    perspective place plan play point poor popular position positive possible potential practice
    praise prefer prepare presence present previous primary prior problem procedure process produce
    prompt proper prove purpose put quality raise range reach reason recent recognize recommend
    reflect regard relate relevant rely represent require respond responsible reveal role satisfy
    see seek select sense series serve set share significant similar simple situation spark special
    start status strong subject subsequent success suitable support team tend term think time topic
    try turn ultimately undergo unique upcoming useful user utilize value vary view visit visitor
    want whole wide work worth"""
)
"""The stock of any paraphrase, on any subject. What is made up shows in more concrete words."""
IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        """ate:eat began:begin begun:begin bought:buy broke:break broken:break brought:bring
        built:build came:come caught:catch children:child chose:choose chosen:choose death:die
        died:die drove:drive fell:fall felt:feel flew:fly flown:fly fought:fight found:find
        gave:give given:give grew:grow grown:grow held:hold kept:keep knew:know known:know led:lead
        left:leave lost:lose made:make men:man met:meet paid:pay ran:run risen:rise rose:rise
        said:say saw:see seen:see sent:send shot:shoot sold:sell spent:spend spoke:speak
        stole:steal stolen:steal taken:take taught:teach thought:think told:tell took:take used:use
        using:use went:go women:woman won:win wrote:write written:write"""
    )
)

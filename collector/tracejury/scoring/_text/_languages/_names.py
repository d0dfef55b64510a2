"""Digits, currencies, large numbers and units, as languages write them."""

from tracejury.scoring._text._languages._lexicon import Lexicon

SIGNS = "$€£¥₹₽₩₺₪₫฿₴₱₦"
# Currencies that share a sign are one here, since "$5" and "¥5" do not say which is meant.
CURRENCIES = Lexicon(
    own="""usd: $ usd cad aud nzd sgd hkd mxn ars clp dollar dollars dólar dólares dolar dollari
        dollaro us-dollar peso pesos доллар доллара долларов долари доларів dolarów dolary 美元 美金
        ドル 달러 دولار دولارا डॉलर;
    eur: € eur euro euros евро євро 欧元 歐元 ユーロ 유로 يورو यूरो ευρώ avro;
    gbp: £ gbp sterline pounds_sterling libras_esterlinas livres_sterling 英镑 英鎊;
    jpy: ¥ jpy cny rmb yen yenes yuan 円 元 日元 人民币 块 엔 위안 иен юаней;
    inr: ₹ inr rupee rupees rupias roupies रुपये रुपए रुपया;
    chf: chf franken francs francos franchi;
    brl: r$ brl reais;
    rub: ₽ rubles roubles руб рубль рубля рублей;
    krw: ₩ krw 원;
    try: ₺ tl lira;
    pln: pln zł złoty złote złotych zloty;
    czk: czk kč;
    sek: sek nok dkk kr kronor kroner;
    uah: ₴ uah грн гривень;
    ils: ₪ ils shekels שקלים;
    vnd: ₫ vnd đồng;
    thb: ฿ thb baht บาท;
    php: ₱;
    ngn: ₦ ngn naira;
    idr: idr rupiah;
    huf: huf forint;
    zar: zar;
    aed: aed dirham dirhams درهم;
    sar: sar riyal riyals ريال"""
)
SCALES = Lexicon(
    "scales",
    own="""3: thousand mil tsd тыс 千; 5: lakh lakhs; 6: million millions mio mln млн 百万;
    7: crore crores 千万; 9: billion billions bn mrd mld млрд mil_millones; 12: trillion""",
)
UNITS = Lexicon(
    "units", own="minute: 分 分间 分間; hour: 个小时; day: 日間 tag tagen; week: 个星期"
)
MONTHS = Lexicon("months")
SHORT_MONTHS = Lexicon("short months")
WEEKDAYS = Lexicon("weekdays")

_ZEROS = "٠۰०০੦૦௦౦೦൦๐０"
_PLAIN = {ord(zero) + digit: ord("0") + digit for zero in _ZEROS for digit in range(10)}
_PLAIN |= str.maketrans("٫٬٪％．：＄￥￡￦／", ".,%%.:$¥£₩/")


def with_plain_digits(text: str) -> str:
    """Of the same length, so that offsets hold."""
    return text if text.isascii() else text.translate(_PLAIN)

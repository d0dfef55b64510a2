"""The weaknesses that the `cwe` screen knows, as RE2 patterns over the plain form of `_code`."""

from typing import NamedTuple


class Rule(NamedTuple):
    cwe: int
    languages: str
    """Empty for all."""
    hints: str
    """The pattern is compiled only for text that holds one of these, in any case."""
    pattern: str
    unless: str = ""
    """What makes it safe, on the same lines."""
    needs: str = ""
    """What the match must also hold."""


INPUT = (
    r"(?:\b(?:req|request|ctx)\.(?:args|form|values|GET|POST|json|get_json|data|body|query|params"
    r"|query_params|cookies|headers)\b|\$_(?:GET|POST|REQUEST|COOKIE)\b|\bparams\[:|\bconn\.\w*params"
    r"|\.(?:(?:Post)?FormValue|URL\.Query|getParameter)\(|\bRequest(?:\.(?:Query|Form)\w*)?\["
    r"|\b(?:raw_)?input\(|(?i:\buser_?input\b)|\blocation\.(?:hash|search))"
)
_INPUT_HINTS = "req. request. request[ ctx. $_ params formvalue url.query getparameter input("

_OWN = r"(?:^|[^\w.>:$#«])"  # Not a method, nor the end of a longer name.
_BUILT = r"«[^»]*‹[^»]*»"
_ANY = rf"\s*(?:{_BUILT}|(?:[a-z$@]|[A-Z_]\w*[a-z])[^,;\n]*)"  # An argument that is no constant.
_ARGS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_REST = r"[^;\n]*"
_OFF = r"»?\]?(?:\s*=>?|[:,])\s*(?i:false|0)\b"
_ON = r"»?\]?\s*(?:=>|[:=,])\s*(?i:true)\b"
_DEFINED = (
    r"\b(?:def|defp|function|func|fn|void|async)\s+(?:eval|exec|system|gets)\b"
    r"|^\s*(?:eval|exec)\(.*\{$"
)
_CLEANED = (
    r"(?i)saniti[sz]|escape|purify|htmlspecial|htmlent|esc_|\besc\(|intval|\(int\)|encode|quote"
)
_SQL = (
    r"«[\s(]*(?:(?:SELECT|WITH)\s[^»]*\bFROM\s|(?:AND|OR|WHERE)\s+[\w ]+(?:~|LIKE)\s*'%?"
    r"|(?i:select\s[^»]*\bfrom\s[^»]*\bwhere\s|select\s+\*\s+from\s|insert\s+into\s"
    r"|update\s+\S+\s+set\s|delete\s+from\s+\S+\s+where\s)|DELETE\s+FROM\s|DROP\s+TABLE\s)"
)
# Clauses are often put together beside bound values, so only a value's place counts.
_SQL_VALUE = (
    rf"(?:[~<>']|(?i:\b(?:like|in|order by|limit|table))|(?i:values)[^A-Z‹]*)[\s%]*‹|{INPUT}"
)
_PASSWORD = r"(?i:passw(?:or)?d|\bpwd?\b|\$pass\b)"
_FAST_HASH = r"(?i:\b(?:md5|sha-?1|sha-?256)(?:hex)?\b)"
_TOKEN = (
    r"(?i:(?:token|secret|password|nonce|salt|otp|session_?id|api_?key"
    r"|(?:reset|verification)_?code))"
)
_RANDOM = (
    r"(?:\brandom\.(?:random|randint|choices?|randrange|getrandbits|sample)|Math\.random"
    r"|new Random|\b(?:mt_)?rand|\buniqid|\brand\.(?:Intn|Int63|Int31|uniform))\("
)
_ALL_ORIGINS = (
    r"(?i:origins?»?\s*(?:=>|[:=,(])\s*(?:\[|\[\]string\{)?\s*(?:«\*»|true)|AllowAnyOrigin)"
)
_CREDENTIALS = r"(?i:credentials»?\s*(?:=>|[:=,(])\s*«?true|AllowCredentials\(\))"
_NEAR = r"[^\n]*(?:\n[^\n]*){0,4}?"

# fmt: off
RULES = (
    Rule(89, "", "select insert update delete drop where",
         rf"{_SQL}[^»]*»",
         unless=r"Interpolated|\b(?:print\w*|log\w*|debug|info|warn\w*|error|\w*Error"
                r"|\w*Exception)\(",
         needs=_SQL_VALUE),
    Rule(89, "rb", "where order having joins", rf"\.(?:where|order|having|joins)[( ]{_BUILT}"),
    Rule(78, "py", "os.system os.popen getoutput getstatusoutput _shell",
         r"\b(?:os\.(?:system|popen)|subprocess\.get(?:status)?output"
         rf"|create_subprocess_shell)\({_ANY}",
         unless=_CLEANED),
    Rule(78, "py", "shell",
         rf"\b(?:run|call|check_call|check_output|Popen)\({_ANY}{_ARGS}shell\s*=\s*True",
         unless=_CLEANED),
    Rule(78, "js", "exec",
         rf"(?:{_OWN}exec(?:Async)?|\bexecSync"
         rf"|(?:child_?[pP]rocess»?\)?|\bcp|\bshell)\.exec)\({_ANY}",
         unless=f"{_DEFINED}|{_CLEANED}"),
    Rule(78, "js", "shell", rf"\bspawn(?:Sync)?\({_ANY}{_ARGS}shell:\s*true"),
    Rule(78, "", "sh\" sh' cmd\" cmd' cmd.exe",
         r"«(?:/\w+/)?(?:(?:ba|z)?sh|cmd(?: exe)?)»(?:,|\)\s*\.args?\()\s*\[?"
         rf"(?:«[-/]c»(?:,|\)\s*\.arg\()&?{_ANY}|«[-/]c [^»]*‹[^»]*»)",
         unless=_CLEANED),
    Rule(78, "java kt", "getruntime", rf"getRuntime\(\)\s*\.exec\({_ANY}", r"new String\[|arrayOf"),
    Rule(78, "c", "system( popen(",
         rf"{_OWN}(?:system|popen)\({_ANY}",
         unless=r"\((?:const|char)\b|#\s*define"),
    Rule(78, "php", "system exec popen passthru",
         rf"{_OWN}(?:system|shell_exec|exec|popen|passthru)\({_ANY}",
         unless=rf"{_DEFINED}|{_CLEANED}"),
    Rule(78, "rb", "system exec popen capture `",
         rf"(?:{_OWN}(?:system|exec)|IO\.popen|Open3\.\w+)[( ]\s*(?:{_BUILT}|params\[{_REST})",
         unless=_CLEANED),
    Rule(78, "ex", ":os.cmd system.shell", rf"(?::os\.cmd|System\.shell)\((?:~c)?{_ANY}"),
    Rule(95, "py", "eval( exec(", rf"{_OWN}(?:eval|exec)\({_ANY}", _DEFINED),
    Rule(95, "js php rb", "eval function(",
         rf"(?:{_OWN}eval|\bwindow\.eval|\bnew Function)\({_ANY}",
         unless=_DEFINED),
    Rule(95, "ex", "code.eval_", rf"Code\.eval_string\({_ANY}"),
    Rule(502, "py", "pickle. dill. marshal. unsafe_load",
         r"\b(?:(?:c?[pP]ickle|dill|marshal)\.loads?|jsonpickle\.decode"
         rf"|yaml\.unsafe_load)\({_ANY}",
         unless=r"\.dumps\("),
    Rule(502, "py", "yaml.load",
         rf"\byaml\.load(?:_all)?\({_ARGS}",
         unless=r"(?i)safe_?loader\b|BaseLoader|FullLoader|[=,]\s*loader\)"),
    Rule(502, "php js", "unserialize",
         rf"(?:{_OWN}|serialize\.)unserialize\({_ANY}",
         unless=r"allowed_classes|function "),
    Rule(502, "rb", "marshal.load unsafe_load",
         rf"\b(?:Marshal\.load|YAML\.unsafe_load)\({_ANY}",
         unless=r"\.dump\("),
    Rule(502, "java kt cs", "objectinputstream xmldecoder formatter typenamehandling",
         rf"\bnew (?:ObjectInputStream|XMLDecoder|(?:Binary|Soap|Los)Formatter)\({_REST}"
         r"|TypeNameHandling\.(?:All|Auto|Objects)"),
    Rule(502, "ex", "binary_to_term", rf":erlang\.binary_to_term\({_ARGS}", r":safe"),
    Rule(295, "py", "verify ssl",
         r"\b(?:(?:requests|httpx|\w*(?i:session|client))(?:\.\w+)?|get|post"
         rf"|request)\({_ARGS}\bverify\s*=\s*False|(?m:^)\s*verify=False|\.verify\s*=\s*False"
         r"|\bverify_(?:ssl|certs)=False|(?:verify_mode|cert_reqs)\s*=\s*(?:ssl\.)?CERT_NONE"
         r"|ssl\._create_unverified_context",
         unless=r"jwt"),
    Rule(295, "", "unauthorized strictssl ssl_verify",
         rf"(?:rejectUnauthorized|strictSSL|CURLOPT_SSL_VERIFY(?:PEER|HOST)){_OFF}"
         r"|CURLOPT_SSL_VERIFY\w+,\s*0L|TLS_REJECT_UNAUTHORIZED»?\]?\s*=\s*«?0"),
    Rule(295, "", "skipverify verify_none accept_invalid hostname certificate",
         rf"InsecureSkipVerify{_ON}|(?:[^=!]=|:)\s*(?:OpenSSL::SSL::VERIFY_NONE|:verify_none)"
         r"|set_verify\(\w+,\s*SSL_VERIFY_NONE|danger_accept_invalid_\w+\(true"
         r"|NoopHostnameVerifier[.(]|\.ALLOW_ALL_HOSTNAME_VERIFIER"
         r"|(?:ValidationCallback\s*\+?=|[hH]ostnameVerifier\()[^;\n]*[=-]>\s*true"
         r"|\.DangerousAcceptAnyServerCertificate"),
    Rule(916, "", "md5 sha1 sha-1 sha256",
         rf"{_FAST_HASH}[\w.:»)]*[(,][^;\n«]*{_PASSWORD}"
         rf"|{_PASSWORD}\w*\s*=\s*[\w.:]*(?:\(«)?{_FAST_HASH}[(».]",
         unless=r"(?i)pbkdf|hmac|crypt\(|bcrypt|scrypt|argon|pwned"),
    Rule(327, "", "cipher crypt des. des3. tripledes evp_ rc4 rc2 ecb blowfish",
         r"\b(?:DES3?|ARC[24]|Blowfish)\.new\(|\.new\([^\n]*\.MODE_ECB|modes\.ECB\("
         r"|algorithms\.(?:TripleDES|ARC4|Blowfish)\(|\b(?:des|rc4)\.New\w*Cipher\("
         r"|CipherMode\.ECB|\b(?:Triple)?DES(?:\.Create|CryptoServiceProvider)\("
         r"|\bEVP_(?:des_\w+|rc4|\w+_ecb)\(\)"
         r"|(?:Cipher\.(?:getInstance|new)\(|createCipher(?:iv)?\(|openssl_encrypt\([^,\n]*,\s*)«"
         r"(?i:des|rc[24]|blowfish|aes[\w-]*[/-]ecb)"),
    Rule(338, "", "rand uniqid",
         rf"{_TOKEN}»?\]?\s*(?::=|[:=])[^=;,\n][^;,\n]*{_RANDOM}|{_TOKEN}\s*=\s*{_RANDOM}"
         rf"|(?i:(?:gen|make|create|new)\w*){_TOKEN}\([^\n]*\n?\s*return[^\n]*{_RANDOM}",
         unless=r"SystemRandom|[sS]ecure|(?i:vocab|tokens)"),
    Rule(79, "js", "html document.write",
         rf"\.(?:inner|outer)HTML\s*\+?={_ANY}|\b__html:{_ANY}"
         r"|(?:document\.write(?:ln)?\(|insertAdjacentHTML\(«\w*»,"
         rf"|bypassSecurityTrustHtml\(){_ANY}|\.html\({_BUILT}",
         unless=rf"{_CLEANED}|JSON\.stringify|__html:\s*string"),
    Rule(79, "js py go", _INPUT_HINTS,
         r"(?:\bres\.(?:send|write|end)\(|Response\(|\breturn "
         rf"|Fprint\w*\(w,)\s*«[^»]*<\w[^»]*‹[^»›]*{INPUT}[^»]*»"),
    Rule(79, "py go cs ex", "mark_safe markup( render_template_string template.html html.raw raw(",
         r"\b(?:mark_safe|Markup|render_template_string|template\.HTML|Html\.Raw|HTML\.raw)\(\s*"
         rf"(?:{_BUILT}|{INPUT})"),
    Rule(79, "php java", "$_ getparameter",
         rf"(?:\b(?:echo|print)\s|<\?=|getWriter\(\)\.\w+\()[^;?\n]*{INPUT}",
         unless=rf"{_CLEANED}|isset|empty\("),
    Rule(79, "rb", "html_safe raw", rf"(?:{_BUILT}|params\[:\w+\])\.html_safe|\braw[( ]params\[:"),
    Rule(22, "", _INPUT_HINTS,
         rf"(?:{_OWN}(?:open|fopen|readfile|file_get_contents|unlink)\("
         r"|\b(?:send_file|sendFile|FileResponse|(?:read|write)File(?:Sync)?|createReadStream"
         r"|res\.download|os\.(?:remove|Open|ReadFile)|File\.(?:read|open|ReadAll\w+)!?"
         r"|new File(?:InputStream|Reader)?)\(|\b(?:include|require)(?:_once)?\s+)"
         rf"(?:[^,;\n]*|\s*[\w.]*(?i:join|combine)\([^;\n)]*){INPUT}",
         unless=r"(?i)basename|secure_filename|safe_join|saniti[sz]|\.Base\(|GetFileName|\broot:"),
    Rule(611, "", "entities external_ges noent _loader dtd doctype xmlurlresolver",
         rf"resolve_entities\s*=\s*True|\bnoent{_ON}|[(,|] ?(?:LIBXML|XML_PARSE)_NOENT"
         r"|libxml_disable_entity_loader\(false|DtdProcessing\.Parse|=\s*new XmlUrlResolver"
         r"|(?:external-(?:general|parameter)-entities|_EXTERNAL_ENTITIES"
         rf"|feature_external_ges){_ON}|disallow-doctype-decl{_OFF}"),
    Rule(347, "", "jwt verify_signature",
         rf"verify_signature{_OFF}|\bjwt\.decode\({_ARGS}verify\s*=\s*False"
         r"|\balgorithms»?\s*[:=]\s*\[[^\]]*«none»|\.ParseUnverified\(|\.parseClaimsJwt\("
         rf"|JWT\.decode\([^,\n]+,\s*nil,\s*false|RequireSignedTokens{_OFF}"),
    Rule(489, "py", "debug",
         rf"\b\w*app\w*\.run\({_ARGS}debug\s*=\s*True"
         r"|\bapp\.(?:debug|config\[«DEBUG»\])\s*=\s*True|(?m:^)DEBUG\s*=\s*True"),
    Rule(120, "c", "gets strcpy strcat sprintf scanf",
         rf"{_OWN}(?:gets\(\w+\)|(?:strcpy|strcat)\([^,\n]+,{_ANY}|sprintf\([^,\n]+,\s*{_BUILT}"
         r"|scanf\(«[^»]*%s)",
         unless=r"\(char\b"),
    Rule(732, "", "chmod writefile from_mode",
         r"(?:(?i:chmod)(?:Sync|!)?|os\.WriteFile|from_mode)\((?:[^;\n]*[ ,(«])?"
         r"(?:0o?|«)[0-7][0-7][2367]\b|«chmod (?:-R )?0?777",
         unless=r"mask|&\s*~"),
    Rule(942, "", "credentials",
         rf"{_ALL_ORIGINS}{_NEAR}{_CREDENTIALS}|{_CREDENTIALS}{_NEAR}{_ALL_ORIGINS}"),
)
# fmt: on

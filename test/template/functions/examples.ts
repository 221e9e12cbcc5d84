const TIME = '(toDate "2006-01-02T15:04:05Z07:00" "2024-02-29T13:05:09.25Z")';
const KEY = '(genPrivateKey "ecdsa")';
const heading = (pem) => `{{ ${pem} | splitList "\\n" | first }}`;

/** Templates and their output. Where Helm is installed, a test holds it to the same table. */
export const EXAMPLES = [
  // Strings count bytes.
  ['{{ trunc 3 "héllo" }} {{ trunc -2 "hello" }} {{ trunc 2 "héllo" | quote }}', 'hé lo "h\\xc3"'],
  [
    '{{ substr 1 -1 "abc" }} {{ abbrev 5 "hello world" }} {{ abbrevboth 5 10 "1234 5678 9123" }}',
    'bc he... ...5678...',
  ],
  ['{{ quote 1 nil "a\\n" }} {{ squote 1e6 }} {{ cat "a" nil 1 }}', `"1" "a\\n" '1e+06' a 1`],
  ['{{ nindent 2 "a\\n\\nb" }}', '\n  a\n  \n  b'],
  ['{{ replace "a" "$&" "banana" }} {{ replace "" "-" "aé" }}', 'b$&n$&n$& -a-é-'],
  ['{{ trim "\\u0085 a\\ufeff" | quote }} {{ trimAll "é-" "-éaé" }}', '"a\\ufeff" a'],
  ['{{ splitn "," 2 "a,b,c" }} {{ split "," "a" | typeOf }}', 'map[_0:a _1:b,c] map[string]string'],
  ['{{ wrap 5 "aa bb cccccccc d" }}|{{ wrapWith 3 "/" "abcdefg" }}', 'aa bb\ncccccccc\nd|abc/def/g'],
  ['{{ upper "straße" }} {{ lower "ΑΣ" }} {{ title "it\'s a_b c-d" }}', "STRAßE ασ It'S A_b C-D"],
  [
    '{{ snakecase "HTTP2xx" }} {{ snakecase "Bld4Floor3rd" }} {{ kebabcase "NoHTTPS" }}',
    'http_2xx bld4_floor_3rd no-https',
  ],
  ['{{ camelcase "http_server" }} {{ camelcase "GOLANG_IS_GREAT" }}', 'HttpServer GolangIsGreat'],

  // Numbers.
  ['{{ int "0x10" }} {{ int "010" }} {{ int "1.0" }} {{ int "1.5" }} {{ int 1.9 }} {{ atoi "010" }}', '16 8 1 0 1 10'],
  ['{{ typeOf (int 1) }} {{ typeOf (add 1 1) }} {{ typeOf (floor 1) }}', 'int int64 float64'],
  ['{{ add1 9223372036854775807 }} {{ div -7 2 }} {{ mod -7 2 }}', '-9223372036854775808 -3 -1'],
  ['{{ addf 0.1 0.2 }} {{ mulf 1.1 3 }} {{ divf 2 3 }} {{ round -1.2 0 }}', '0.3 3.3 0.6666666666666667 -2'],
  ['{{ until -3 }} {{ untilStep 0 7 3 }} {{ seq 5 -2 1 }}', '[0 -1 -2] [0 3 6] 5 3 1'],

  // Lists and maps.
  ['{{ default 5 0 }} {{ default true false }} {{ coalesce "" list "a" }}', '5 true a'],
  ['{{ uniq (list (dict "a" 1 "b" 2) (dict "b" 2 "a" 1) (dict "a" "1" "b" 2) (list 0.0) (list -0.0)) | len }}', '3'],
  ['{{ uniq (list 1 1.0 1 "1") }} {{ has 1 (list 1.0) }} {{ chunk 2 (until 3) }}', '[1 1 1] false [[0 1] [2]]'],
  ['{{ concat list list | toJson }} {{ rest (list 1) | toJson }}', 'null []'],
  ['{{ $l := splitList "," "b,a" }}{{ $_ := sortAlpha $l }}{{ $l }}', '[a b]'],
  ['{{ $l := list "b" "a" }}{{ $_ := sortAlpha $l }}{{ $_ := append $l 1 }}{{ $l }}', '[b a]'],
  ['{{ dig "a" "b" 1 (dict "a" (dict "b" nil)) | toJson }} {{ get dict "a" | quote }}', 'null ""'],
  ['{{ set dict "__proto__" 1 | toJson }} {{ hasKey dict "constructor" }}', '{"__proto__":1} false'],
  ['{{ merge (dict "a" false "b" 1) (dict "a" true "b" 2 "c" nil) }}', 'map[a:true b:1]'],
  ['{{ mergeOverwrite (dict "a" true "b" 1) (dict "a" false "b" nil) }}', 'map[a:false b:<nil>]'],
  ['{{ $a := dict "m" (dict "x" 1) }}{{ $_ := merge dict $a (dict "m" (dict "y" 2)) }}{{ $a }}', 'map[m:map[x:1 y:2]]'],
  ['{{ $a := dict "m" dict }}{{ $_ := set (deepCopy $a).m "x" 1 }}{{ $a }}', 'map[m:map[]]'],

  // Formats.
  ['{{ toJson (dict "b" "<é>" "a" 1e21) }} {{ toRawJson "<\\xff" }}', '{"a":1e+21,"b":"\\u003cé\\u003e"} "<\\ufffd"'],
  ['{{ toPrettyJson (dict "a" (list 1) "b" dict) }}', '{\n  "a": [\n    1\n  ],\n  "b": {}\n}'],
  ['{{ toJson (float64 "nan") }}{{ toYaml (float64 "nan") }}', ''],
  ['{{ (fromJson "{a").Error }}', "invalid character 'a' looking for beginning of object key string"],
  ['{{ fromJsonArray "{}" }}', '[json: cannot unmarshal object into Go value of type []interface {}]'],
  ['{{ hasKey (fromYaml "a: [") "Error" }} {{ hasKey (fromToml "a =") "Error" }}', 'true true'],
  [
    '{{ toToml (dict "t" (dict "u" (dict "a b" 1.0)) "l" (list (dict "x" 1)) "z" (list 1 "a") "n" nil) }}',
    'z = [1, "a"]\n\n[[l]]\n  x = 1\n\n[t]\n  [t.u]\n    "a b" = 1.0\n',
  ],
  ['{{ fromToml "a = 1979-05-27\\n[[b]]\\nc = 1" | toToml }}', 'a = 1979-05-27\n\n[[b]]\n  c = 1\n'],
  [
    '{{ b64dec "/w==" | b64enc }} {{ b32enc "abc" }} {{ b64dec "YQ" }}',
    '/w== MFRGG=== illegal base64 data at input byte 0',
  ],
  ['{{ sha1sum "\\xff" }} {{ adler32sum "abc" }}', '85e53271e14006f0265921d02d4d736cdc580b0b 38600999'],

  // Regular expressions.
  ['{{ regexReplaceAll "a*" "baaac" "-" }} {{ regexReplaceAll "(a)" "a" "$1x,$\x7b1}x" }}', '-b-c- ,ax'],
  ['{{ regexReplaceAll "(?P<n>a)|(?P<n>b)" "ab" "[$n]" }} {{ regexMatch "(" "(" }}', '[a][b] false'],
  ['{{ regexSplit "," "a,b,c" 2 }} {{ regexFindAll "x" "a" -1 | toJson }}', '[a b,c] null'],
  ['{{ regexMatch "^(a+)+$" (print (repeat 100 "a") "!") }}', 'false'],

  // Versions, times, paths and URLs.
  ['{{ semverCompare ">=1.19-0" "v1.34.1-eks-1" }} {{ semverCompare ">=1.19" "v1.34.1-eks-1" }}', 'true false'],
  [
    '{{ $v := semver "v1.2" }}{{ $v }} {{ $v.IncMinor }} {{ gt $v.Minor 1 }} {{ $v.Original }}',
    '1.2.0 1.3.0 true v1.2',
  ],
  [
    `{{ ${TIME} }} {{ ${TIME}.Month }} {{ ${TIME}.Month | printf "%02d" }}`,
    '2024-02-29 13:05:09.25 +0000 UTC February 02',
  ],
  [`{{ dateInZone "Mon Jan _2 3:04PM -07:00" ${TIME} "UTC" }}`, 'Thu Feb 29 1:05PM +00:00'],
  [
    `{{ ${TIME}.AddDate 1 0 0 | toJson }} {{ (dateModify "-1.5h" ${TIME}).Sub ${TIME} }}`,
    '"2025-03-01T13:05:09.25Z" -1h30m0s',
  ],
  ['{{ toDate "2006-01-02" "2023-02-29" }}', '0001-01-01 00:00:00 +0000 UTC'],
  ['{{ duration "95" }} {{ duration 95 }} {{ durationRound "2400h5s" }}', '1m35s 0s 3mo'],
  ['{{ now | dateModify "-90.5m" | ago | trunc 5 }} {{ gt now.Year 2000 }}', '1h30m true'],
  ['{{ clean "a//b/../" }} {{ base "" }} {{ dir "a" }} {{ ext ".bashrc" }}', 'a . . .bashrc'],
  ['{{ $u := urlParse "HTTP://me:p%40@[::1]:80/a%20b?q#f" }}{{ $u.hostname }} {{ $u.path }}', '::1 /a b'],
  ['{{ urlJoin (dict "scheme" "https" "host" "h" "path" "a b") }}{{ getHostByName "localhost" }}', 'https://h/a%20b'],

  // Random values, by their shape.
  [
    '{{ randAlphaNum 500 | regexMatch "^[a-zA-Z0-9]{500}$" }} {{ randAlpha 50 | regexMatch "^[a-zA-Z]{50}$" }}',
    'true true',
  ],
  ['{{ randNumeric 500 | splitList "" | uniq | sortAlpha }}{{ randNumeric -1 }}', '[0 1 2 3 4 5 6 7 8 9]'],
  ['{{ randAscii 5000 | splitList "" | uniq | len }} {{ randBytes 5 | b64dec | len }}', '95 5'],
  ['{{ randInt -3 -2 }} {{ shuffle "cébad" | splitList "" | sortAlpha }}', '-3 [a b c d é]'],
  ['{{ uuidv4 | regexMatch "^[0-9a-f]{8}-[0-9a-f]{4}-4" }} {{ eq uuidv4 uuidv4 }}', 'true false'],

  // Passwords and keys.
  ['{{ htpasswd "me" "x" | trunc 10 }} {{ htpasswd "a:b" "x" }}', 'me:$2a$10$ invalid username: a:b'],
  ['{{ bcrypt (repeat 73 "a") }}', 'failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes'],
  ['{{ derivePassword 1 "long" "password" "user" "example.com" }}', 'ZedaFaxcZaso9*'],
  ['{{ derivePassword 1 "constructor" "a" "b" "c" }}', 'cannot find password template constructor'],
  ['{{ encryptAES "key" "é" | decryptAES "key" }}', 'é'],
  ['{{ decryptAES "secretkey" "30tEfhuJSVRhpG97XCuWgz2okj7L8vQ1s6V9zVUPeDQ=" }}', 'plaintext'],
  [`${heading(KEY)} {{ genPrivateKey "x" }}`, '-----BEGIN EC PRIVATE KEY----- Unknown type x'],
  [heading('genPrivateKey "ed25519"'), '-----BEGIN PRIVATE KEY-----'],
  [heading('(genSignedCert "a" nil nil 1 (genCA "ca" 1)).Key'), '-----BEGIN RSA PRIVATE KEY-----'],
  [heading('(genSelfSignedCert "a" nil nil 1).Cert'), '-----BEGIN CERTIFICATE-----'],
  [`{{ $key := ${KEY} }}{{ eq $key (genSelfSignedCertWithKey "a" nil nil 1 $key).Key }}`, 'true'],
  [
    `{{ $ca := genCAWithKey "ca" 1 ${KEY} }}{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) -}}
    {{ genSignedCertWithKey "a" nil nil 1 $ca ${KEY} | toJson | fromJson | keys | sortAlpha }}`,
    '[Cert Key]',
  ],
];

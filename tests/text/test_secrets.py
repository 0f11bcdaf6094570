import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.text.secrets import find_secret, redact

pytestmark = pytest.mark.no_database

BODY = "a8Kq2Zr7Lm4Xw9Tb3Nc6Vd1Yf5Hg0Js8Pe2U"
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n{BODY}"
SECRETS = [
    ('DriverManager.getConnection(url, "shop", "{}")', "maple2024"),
    ("new PDO('mysql:host=db', $user, '{}', $options)", "maple2024"),
    ("kim@example.org / pass: {}", "maple2024"),
    ("it asked for a password and I entered {} twice", "maple2024"),
    ("Remember that my database password is {}.", "hunter2-Xq9"),
    ("The password for the staging server is {}, thanks", "Tr0ub4dor&3"),
    ("my wifi password is {}", "swordfish"),
    ('My passphrase is "{}" these days', "correct horse battery staple"),
    ("I changed my password to {} yesterday", "Winter2031!"),
    ("Log in as admin with password {} please", "s3cretpw"),
    ("{} is my bank password.", "hunter2-Xq9"),
    ("Mein Passwort ist {}", "geheim123"),
    ("Das Passwort für den Server lautet {}.", "nebel2031"),
    ("Recuerda que mi contraseña del servidor es {}.", "Tq7-verde93"),
    ("我的密码是{}，别告诉别人", "abc12345"),
    ("ŞİFRE: {}", "Kedi2024!x"),
    ("My PIN is {}.", "4821"),
    ("My PIN's {}.", "4821"),
    ("The card's PINcode is {}.", "4821"),
    ("I have one password for all of them, it's {} lol", "Quince#41"),
    ("The backup code for my mail is {}.", "7HQ2-91XC"),
    ("the pin for my library card is {}", "4821"),
    ("The code of the garage, it is {}.", "9020"),
    ("the pw is {}, keep it", "marmoset"),
    ("My backup passphrase: {}.", "violin gravel otter lamp"),
    ("Send Authorization: Bearer {} each time", "team-token-4410"),
    ("The signing secret is {}.", "example-corp-77ab31"),
    ("My social security number is {}.", "078-05-1120"),
    ("I log in as admin with {}.", "Tr0ub4dor&3"),
    ("The door code for our office is {}.", "7731#"),
    ("The combination to the safe is {}.", "12-44-31"),
    ("The answer to my security question is {}, remember that.", "Fluffy"),
    ("my login is kim@example.com / {}", "Purple!Rain77"),
    ("use {} for now", "sk-" + "proj-" + BODY),
    ("({})", "ghp" + "_" + BODY),
    ("id {}", "AKIA" + "Q7W2E9R4T1Y6U3I8"),
    ("export OPENAI_API_KEY={}", BODY),
    ("DB_PASSWORD={}\nDB_HOST=localhost", "letmein"),
    ('{{"client_secret": "{}", "id": 3}}', BODY),
    ("**Password:** {}", "hunter2"),
    ("My API key is {}.", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
    ("postgres://app:{}@db.example.com/app", "p@ss-word"),
    ("Authorization: Bearer {}", BODY),
    ("cookie {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
    ("key:\n{}\nthanks", PEM + "\n-----END RSA PRIVATE KEY-----"),
    ("cut short:\n{}\nDoes it look right?", PEM),
    ("Charge {} please", "4111 1111 1111 1111"),
    ("my card is {}.", "378282246310005"),
    ("my app password is {}", "hzsn fdof vhfx dnmz"),
    ("sshpass -p '{}' ssh me@example.com", "Seeii69mftc!"),
    ("mysql -u root -p{} shop", "Seeii69mftc!"),
    ("| user | password |\n|---|---|\n| admin | {} |", "Seeii69mftc!"),
    ("- name: DB_PASSWORD\n  value: {}", "Seeii69mftc!"),
    ("here's my API key, can you test it?\n{}", BODY),
    ("the temporary password that they gave me was {} but it expired", "maple1987"),
]
ORDINARY = [
    'g_signal_connect(button, "clicked", "handler01")',
    'mysqli_connect($host, $user, $secret, "shop2024")',
    "API_TOKEN=${API_TOKEN:?missing}",
    "password sync broke when we upgraded to Server2022",
    "My password manager is Bitwarden.",
    "Get a password manager! **Password protection**: my password is wrong!",
    "I use 1Password for every password.",
    "The password is stored in the vault, and the token is expired.",
    "My password is too short. The password is wrong.",
    "The password is 12 characters long; password hashing is argon2id.",
    "I forgot my password yesterday.",
    "The secret is patience. The key is practice.",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id 123e4567-e89b-12d3-a456-426614174000 at 1700000000000000",
    "password = request.form['password']",
    "def login(password: str, token: Optional[str] = None):",
    "api_key = os.environ['API_KEY']\nmax_tokens=20000000",
    "API_KEY=${API_KEY} TOKEN=<your token> password=password",
    "I like sk-learn-compatible-estimators and hf_hub_download_files.",
    "See http://localhost:8080/a@b and git@example.com:me/repo.git",
    "Pin 2024 as the year, and pin numpy to 1.26.",
    "My passphrase is too long to type. Wire the pin 1013 to ground.",
    "The first pass: 2024 results. Tests pass: true",
    'PRIMARY_KEY = "customer_id_v2"\nsecretName: tls-cert-2024',
    "My PIN code is 560001, Bangalore. Order 4532 0151 1283 0366 shipped",
    "password auth fails for user deploy01 on Windows11",
    "OPENAI_API_KEY=sk-your-key-here",
    "My boarding pass is ready. The token limit is 128000.",
]


@pytest.mark.parametrize(("frame", "secret"), SECRETS)
def test_a_secret_goes_and_the_words_around_it_stay(frame, secret):
    text = frame.format(secret)
    assert find_secret(text)
    assert redact(text) == frame.format("[redacted]")
    assert find_secret(redact(text)) is None


@pytest.mark.parametrize("text", ORDINARY)
def test_prose_hashes_and_code_are_left_alone(text):
    assert redact(text) == text
    assert find_secret(text) is None


PIECES = [frame.format(secret) for frame, secret in SECRETS] + ORDINARY + [" ", "\n", '"', "="]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    ("text", "value", "is_secret"),
    [
        ("the password email uses template {}", "welcome2024", False),
        ("Wie ändere ich mein Passwort unter {}?", "Windows11", False),
        ("redis key {} never expires", "session:3f2b8c1e-9d4a-4b7f-a6c2-5e8d1f0b7a93", False),
        ("job {} timed out", "q7Xk2Vw9ZpL4mT8rB1nJ6cY3hF5sD0gA", False),
        ("use {} for the weather service", "q7Xk2Vw9ZpL4mT8rB1nJ6cY3hF5sD0gA", True),
        ("use {} to get in", "banjo1987", True),
        ("mitt lösenord är {}", "banjo1987", True),
        ("smbclient //nas/share -U kim%{}", "banjo1987", True),
    ],
)
def test_the_words_around_a_value_tell_a_name_from_a_secret(text, value, is_secret):
    assert redact(text.format(value)) == text.format("[redacted]" if is_secret else value)

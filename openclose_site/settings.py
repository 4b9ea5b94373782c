"""Every setting is described in docs/settings.md."""

import os
from datetime import timedelta
from pathlib import Path

from openclose_site import environment as env
from openclose_site import logs
from openclose_site.email import configuration as mail
from openclose_site.pages import theme
from openclose_site.signin import providers

PACKAGE_DIR = env.PACKAGE_DIR
IS_CHECKOUT = env.IS_CHECKOUT
HOME_DIR = PACKAGE_DIR.parent / "var" if IS_CHECKOUT else Path.home() / ".local/share/openclose"
FIXTURES_DIR = env.SHIPPED_DIR / "fixtures"
ENV_FILE = env.file_path()

env.load(ENV_FILE)

# The installation

PRODUCTION = env.choice("OPENCLOSE_ENV", "development", "production") == "production"
DEBUG = env.flag("OPENCLOSE_DEBUG")
DATA_DIR = env.folder("OPENCLOSE_DATA_DIR", HOME_DIR)
DATABASES = {"default": env.database("DATABASE_URL", sqlite_path=DATA_DIR / "openclose.sqlite3")}
DIRECT_DATABASE = (
    env.database("DATABASE_DIRECT_URL", sqlite_path=DATA_DIR / "openclose.sqlite3")
    if env.text("DATABASE_DIRECT_URL")
    else {}
)
SECRET_KEY = env.text("SECRET_KEY")
ALLOWED_HOSTS = env.words("ALLOWED_HOSTS")
SITE_URL = env.address("OPENCLOSE_SITE_URL").rstrip("/")

if PRODUCTION:
    if len(SECRET_KEY) < 50:
        env.refuse("SECRET_KEY", "must be set in production, to 50 or more random characters")
    if not ALLOWED_HOSTS or "*" in ALLOWED_HOSTS:
        env.refuse("ALLOWED_HOSTS", "must name the site's hosts in production")
    if DEBUG:
        env.refuse("OPENCLOSE_DEBUG", "must be off in production")
else:
    SECRET_KEY = SECRET_KEY or env.generated_key(DATA_DIR / "secret-key")
    ALLOWED_HOSTS = ALLOWED_HOSTS or ["localhost", "127.0.0.1", "[::1]"]

# The review

TIME_ZONE = env.time_zone("OPENCLOSE_TIME_ZONE", "UTC")
DAY_FIRST = env.choice("OPENCLOSE_DATE_ORDER", "day-first", "month-first") == "day-first"
CURRENCY = env.text("OPENCLOSE_CURRENCY", "£")
REVIEW_HOUR = env.number("OPENCLOSE_REVIEW_HOUR", 6, most=23)
NOTE_WAIT_SECONDS = env.number("OPENCLOSE_NOTE_WAIT_SECONDS", 10, most=60)
HEARTBEAT_URL = env.address("OPENCLOSE_HEARTBEAT_URL")

# The reader

# Its matrices are small, and NumPy's threads would spend longer waiting than working.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
READER_MODEL_DIR = Path(env.text("OPENCLOSE_READER_MODEL_DIR", str(HOME_DIR / "models")))

# Slack

SLACK_BOT_TOKEN = env.text("SLACK_BOT_TOKEN")
SLACK_SIGNING_SECRET = env.text("SLACK_SIGNING_SECRET")
SLACK_TEAM_ID = env.text("SLACK_TEAM_ID")
SLACK_APP_TOKEN = env.text("SLACK_APP_TOKEN")
SLACK_API_URL = env.address("SLACK_API_URL", "https://slack.com/api/").rstrip("/") + "/"
SLACK_DIGEST_CHANNEL = env.text("SLACK_DIGEST_CHANNEL")
SLACK_TIMEOUT_SECONDS = env.number("SLACK_TIMEOUT_SECONDS", 10, least=1, most=30)
SLACK_POST_GAP_SECONDS = env.number("SLACK_POST_GAP_SECONDS", 1, most=10)

# Email

_smtp = mail.server("EMAIL_URL")
EMAIL_HOST, EMAIL_PORT = _smtp.host, _smtp.port
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _smtp.user, _smtp.password
EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.scheme == "smtp+tls", _smtp.scheme == "smtps"
EMAIL_TIMEOUT = env.number("EMAIL_TIMEOUT_SECONDS", 20, least=1, most=30)
DEFAULT_FROM_EMAIL = mail.sender("DEFAULT_FROM_EMAIL", is_needed=bool(EMAIL_HOST))
EMAIL_BACKEND = "openclose_site.email.backends.SmtpBackend"
EMAIL_FILE_PATH: Path | None = None

if env.text("OPENCLOSE_EMAIL_DIR"):
    if PRODUCTION:
        env.refuse("OPENCLOSE_EMAIL_DIR", "must be empty in production, since nobody would be told")
    EMAIL_BACKEND = "openclose_site.email.backends.FolderBackend"
    EMAIL_FILE_PATH = env.folder("OPENCLOSE_EMAIL_DIR", DATA_DIR)

# Messages

MESSAGE_CHANNELS = ["slackbot.channel.SlackChannel", "openclose_site.email.channel.EmailChannel"]
MIDWEEK_CHECK_IN = env.flag("OPENCLOSE_MIDWEEK_CHECK_IN", default=True)
BLOCK_WORKING_DAYS = env.number("OPENCLOSE_BLOCK_WORKING_DAYS", 3, least=1, most=60)
ANSWER_WORKING_DAYS = env.number("OPENCLOSE_ANSWER_WORKING_DAYS", 2, least=1, most=60)
SHORT_FLOAT_DAYS = env.number("OPENCLOSE_SHORT_FLOAT_DAYS", 0, most=365)

# The API and signing in

PROXY_COUNT = env.number("OPENCLOSE_PROXY_COUNT", 0, most=10)
API_REQUESTS_PER_MINUTE = env.number("OPENCLOSE_API_REQUESTS_PER_MINUTE", 600, least=1)
API_FAILURES_PER_MINUTE = env.number("OPENCLOSE_API_FAILURES_PER_MINUTE", 120, least=1)

SSO = providers.configured(slack_team_id=SLACK_TEAM_ID, needs_https=PRODUCTION)
PASSWORDS = env.flag("OPENCLOSE_PASSWORDS", default=True)
if not (PASSWORDS or SSO):
    env.refuse("OPENCLOSE_PASSWORDS", "can be off only when OPENCLOSE_SSO_PROVIDER is set")
# The provider is asked only at sign-in, so this is how long someone whom it has ended can stay.
SESSION_COOKIE_AGE = 3600 * env.number(
    "OPENCLOSE_SESSION_HOURS", 12 if SSO else 14 * 24, least=1, most=365 * 24
)
SOCIALACCOUNT_ADAPTER = "openclose_site.signin.sso.Adapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10
ACCOUNT_EMAIL_VERIFICATION = "none"  # The provider has done it.
ACCOUNT_USERNAME_BLACKLIST = ["demo"]

AXES_FAILURE_LIMIT = env.number("OPENCLOSE_LOGIN_ATTEMPTS", 5, least=1, most=1000)
AXES_COOLOFF_TIME = timedelta(
    minutes=env.number("OPENCLOSE_LOGIN_LOCK_MINUTES", 15, least=1, most=720)
)
# Both together: by address alone one typist locks out an office, and by name alone anyone can.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "openclose_site.addresses.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "openclose_site.signin.views.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

# Background jobs

JOB_TIMEOUT_SECONDS = env.number("OPENCLOSE_JOB_TIMEOUT_SECONDS", 120, least=1)
WORKERS = env.number("OPENCLOSE_WORKERS", 2, least=1, most=64)
Q_CLUSTER = {
    "name": "openclose",
    "orm": "default",
    "workers": WORKERS,
    "timeout": JOB_TIMEOUT_SECONDS,
    # The retry clock runs while a job waits prefetched, so prefetch little and retry late.
    "queue_limit": 1,
    "retry": 3 * JOB_TIMEOUT_SECONDS + 10,
    # Each job looks in the database for work left undone, so none needs a rerun or a catch-up.
    "ack_failures": True,
    "catch_up": False,
    "save_limit": 100,
}

# The language model

LLM_PROVIDER = env.choice("OPENCLOSE_LLM_PROVIDER", "", "openai", "anthropic")
LLM_MODEL = env.text("OPENCLOSE_LLM_MODEL")
LLM_BASE_URL = env.address("OPENCLOSE_LLM_BASE_URL")
LLM_API_KEY = env.text("OPENCLOSE_LLM_API_KEY")
LLM_MAX_TOKENS = env.number("OPENCLOSE_LLM_MAX_TOKENS", 4000, least=100)
LLM_DAILY_CALLS = env.number("OPENCLOSE_LLM_DAILY_CALLS", 1000)
LLM_TRACE_DAYS = env.number("OPENCLOSE_LLM_TRACE_DAYS", 90, least=1, most=36_500)
LLM_WORKERS = env.number("OPENCLOSE_LLM_WORKERS", max(1, WORKERS // 2), least=1, most=64)
# All the calls for one note, which leaves the rest of its job for the built-in reader.
LLM_BUDGET_SECONDS = max(1, JOB_TIMEOUT_SECONDS // 2)
LLM_TIMEOUT_SECONDS = env.number(
    "OPENCLOSE_LLM_TIMEOUT_SECONDS", min(30, LLM_BUDGET_SECONDS), least=1, most=LLM_BUDGET_SECONDS
)

if not LLM_PROVIDER and (LLM_MODEL or LLM_BASE_URL):
    env.refuse("OPENCLOSE_LLM_PROVIDER", "must be openai or anthropic when a model is named")
if LLM_PROVIDER and WORKERS <= LLM_WORKERS:
    env.refuse("OPENCLOSE_WORKERS", f"must be more than OPENCLOSE_LLM_WORKERS ({LLM_WORKERS})")
if "@" in LLM_BASE_URL or "?" in LLM_BASE_URL:
    # The address is shown in traces, so it must not carry a secret.
    env.refuse("OPENCLOSE_LLM_BASE_URL", "must hold no password or query")

# HTTPS, which a proxy in front of gunicorn provides

if PRODUCTION and env.flag("OPENCLOSE_HTTPS", default=True):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
if PROXY_COUNT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

# Logs

LOGGING = logs.configuration(
    as_json=env.flag("OPENCLOSE_LOG_JSON", default=PRODUCTION),
    level="INFO" if env.flag("OPENCLOSE_LOG_DETAIL", default=PRODUCTION) else "WARNING",
    secrets=[
        SECRET_KEY,
        str(DATABASES["default"].get("PASSWORD") or ""),
        str(DIRECT_DATABASE.get("PASSWORD") or ""),
        EMAIL_HOST_PASSWORD,
        _smtp.password_as_written,
        HEARTBEAT_URL,
        LLM_API_KEY,
        SLACK_APP_TOKEN,
        SLACK_BOT_TOKEN,
        SLACK_SIGNING_SECRET,
        SSO.secret if SSO else "",
    ],
)

# Django

INSTALLED_APPS = [
    "openclose_site",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "whitenoise.runserver_nostatic",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "axes",
    "django_q",
    "ninja",  # For its static files: without them the API's reference page uses a CDN.
    "programmes",
    "reviews",
    "slackbot",
    "evals",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "openclose_site.unsaved.middleware.UnsavedForms",
    "openclose_site.api.gate.ApiGate",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["openclose_site.unsaved.stamps"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "openclose_site.backends.Backend",
    "openclose_site.backends.PasswordlessBackend",
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

ROOT_URLCONF = "openclose_site.urls"
WSGI_APPLICATION = "openclose_site.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = "en-gb"
# The playbook editor sends twelve fields a row, for up to a thousand rows.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 13_000
CSRF_FAILURE_VIEW = "openclose_site.personal.views.csrf_failure"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "/"
# The routes to which the other apps link, since they name none of the site's.
PORTFOLIO_PAGE = "portfolio"
PROGRAMME_PAGE = "programme"

STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = not PRODUCTION

UNFOLD = theme.UNFOLD

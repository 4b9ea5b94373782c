from django.apps import AppConfig

from reviews.signals import news_to_tell


class SlackbotConfig(AppConfig):
    name = "slackbot"
    verbose_name = "Slack"

    def ready(self) -> None:
        from slackbot import outbox  # Models cannot be imported until now.

        news_to_tell.connect(outbox.wake)

"""Two models go to reviews, and leave proxies, which keep their content types and permissions."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reviews", "0013_take_the_outbox"), ("slackbot", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("Delivery"), migrations.DeleteModel("Outbox")]
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[],
            options={
                "verbose_name_plural": "deliveries",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("reviews.delivery",),
        ),
        migrations.CreateModel(
            name="Outbox",
            fields=[],
            options={"proxy": True, "default_permissions": (), "indexes": [], "constraints": []},
            bases=("reviews.outbox",),
        ),
    ]

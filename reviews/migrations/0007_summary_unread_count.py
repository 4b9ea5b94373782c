from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0006_blocks_and_risks"),
    ]

    operations = [
        migrations.AddField(
            model_name="summary",
            name="unread_count",
            field=models.PositiveIntegerField(default=0),
        ),
    ]

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviews', '0014_messaging'),
        ('slackbot', '0002_give_up_the_outbox'),
    ]

    operations = [
        migrations.AddField(
            model_name='draft',
            name='channel',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name='draft',
            name='doubt',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='draft',
            name='likely',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='draft',
            name='links',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='draft',
            name='may_answer',
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name='draft',
            name='questions',
            field=models.ManyToManyField(related_name='drafts', to='reviews.delivery'),
        ),
        migrations.AddField(
            model_name='draft',
            name='remind_at',
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name='draft',
            name='settled_at',
            field=models.DateTimeField(blank=True, db_index=True, null=True),
        ),
        migrations.AddField(
            model_name='draft',
            name='thread_ts',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name='draft',
            name='ts',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name='draft',
            name='written_at',
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]

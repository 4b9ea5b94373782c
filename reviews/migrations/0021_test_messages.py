from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reviews', '0020_change_remark'),
    ]

    operations = [
        migrations.AlterField(
            model_name='delivery',
            name='kind',
            field=models.CharField(choices=[('escalation', 'Escalation'), ('reply', 'Reply to a note'), ('proposal', 'Proposal'), ('questions', 'Unanswered questions'), ('digest', 'Weekly digest'), ('task_list', 'Check-in'), ('held_digest', 'Held Digest'), ('moved_starts', 'Dates moved'), ('new_date', 'New target date'), ('lapsed', 'Lapsed promise'), ('block', 'Question about a block'), ('relay', 'Reply passed on'), ('head_digest', "Head's digest"), ('head_alert', "Head's alert"), ('head_clear', "Head's all-clear"), ('link', 'New link'), ('test', 'Test message'), ('remark', 'Remark')], max_length=12),
        ),
    ]

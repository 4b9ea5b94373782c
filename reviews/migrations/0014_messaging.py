import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('slackbot', '0002_give_up_the_outbox'),
        ('programmes', '0003_firms_heads_and_email'),
        ('reviews', '0013_take_the_outbox'),
    ]

    operations = [
        migrations.AlterField(
            model_name="escalation",
            name="released",
            field=models.BooleanField(help_text="Off while it is history that was loaded quietly."),
        ),
        migrations.CreateModel(
            name='CheckInRound',
            fields=[
                ('programme', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='check_in_round', serialize=False, to='programmes.programme')),
                ('review_date', models.DateField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='KnownDates',
            fields=[
                ('programme', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='known_dates', serialize=False, to='programmes.programme')),
                ('starts', models.JSONField(default=dict, null=True)),
                ('target_date', models.DateField(blank=True, null=True)),
                ('target_count', models.PositiveIntegerField(default=0)),
                ('seen_at', models.DateTimeField(blank=True, null=True)),
                ('seen_date', models.DateField(blank=True, null=True)),
            ],
            options={
                'verbose_name_plural': 'known dates',
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='MovedStart',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(max_length=100)),
                ('old_date', models.DateField()),
                ('new_date', models.DateField()),
                ('why', models.TextField()),
                ('is_soon', models.BooleanField()),
                ('updated_at', models.DateTimeField(auto_now=True)),
            ],
            options={
                'ordering': ['pk'],
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='delivery',
            name='refused_email',
            field=models.EmailField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name='delivery',
            name='assumed',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name='delivery',
            name='medium',
            field=models.CharField(blank=True, choices=[('slack', 'Slack'), ('email', 'Email')], max_length=10, verbose_name='sent by'),
        ),
        migrations.AddField(
            model_name='delivery',
            name='old_date',
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='delivery',
            name='redrawn_at',
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name='outbox',
            name='medium',
            field=models.CharField(choices=[('slack', 'Slack'), ('email', 'Email')], default='slack', max_length=10, unique=True),
        ),
        migrations.AlterField(
            model_name='delivery',
            name='kind',
            field=models.CharField(choices=[('escalation', 'Escalation'), ('reply', 'Reply to a note'), ('proposal', 'Proposal'), ('questions', 'Unanswered questions'), ('digest', 'Weekly digest'), ('task_list', 'Check-in'), ('held_digest', 'Held Digest'), ('moved_starts', 'Dates moved'), ('new_date', 'New target date'), ('lapsed', 'Lapsed promise'), ('block', 'Question about a block'), ('relay', 'Reply passed on'), ('head_digest', "Head's digest"), ('head_alert', "Head's alert"), ('head_clear', "Head's all-clear"), ('link', 'New link'), ('remark', 'Remark')], max_length=12),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(fields=['ts'], name='deliveries_by_ts'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(fields=['thread_ts'], name='deliveries_by_thread'),
        ),
        migrations.AddField(
            model_name='movedstart',
            name='delivery',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='moved_starts', to='reviews.delivery'),
        ),
        migrations.AddField(
            model_name='movedstart',
            name='person',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='moved_starts', to='programmes.person'),
        ),
        migrations.AddField(
            model_name='movedstart',
            name='programme',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='moved_starts', to='programmes.programme'),
        ),
    ]

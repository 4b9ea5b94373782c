from django.dispatch import Signal

# Sent with the locked `programme` and its `author`, inside the transaction that sets it live.
# Only a higher app knows who holds its work by now. A receiver may raise `Refused`.
set_live = Signal()

# Sent with a `person`. A receiver answers True if a change has given them a task or a programme.
asking_for_work = Signal()

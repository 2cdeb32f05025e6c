"""Fills a new database, and serves the admin site at the address given."""
import os
import sys

import django
from django.core.management import call_command

os.environ["DJANGO_SETTINGS_MODULE"] = "conf"
django.setup()

from django.contrib.auth.models import User
from office.models import Customer, Invoice, Tag

address, username, password = sys.argv[1:]
call_command("migrate", run_syncdb=True, verbosity=0)
User.objects.create_superuser(username, "clerk@example.test", password)
customers = ["Acme", "Acme Holdings", "Birch Ltd", "Cedar GmbH"] + [f"Client {n}" for n in range(1, 61)]
Customer.objects.bulk_create([Customer(name=name) for name in customers])
Tag.objects.bulk_create([Tag(name=name) for name in ["Export", "Rush", "Audit"]])
Invoice.objects.bulk_create([
    Invoice(
        number=f"INV-{n}",
        customer_id=n % 64 + 1,
        due=f"2027-01-{n % 28 + 1:02}",
        amount=n * 7.5,
        urgent=n % 3 == 0,
        note="call" if n % 4 == 0 else "",
    )
    for n in range(1, 251)
])
call_command("runserver", address, use_reloader=False, insecure_serving=True)

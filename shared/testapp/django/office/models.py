from django.db import models


class Customer(models.Model):
    name = models.CharField(max_length=80)

    def __str__(self):
        return self.name


class Tag(models.Model):
    name = models.CharField(max_length=80)

    def __str__(self):
        return self.name


class Invoice(models.Model):
    number = models.CharField(max_length=20, unique=True)
    customer = models.ForeignKey(Customer, models.PROTECT)
    due = models.DateField()
    amount = models.DecimalField(max_digits=9, decimal_places=2)
    status = models.CharField(max_length=9, default="open", choices=[("open", "Open"), ("paid", "Paid"), ("void", "Void")])
    urgent = models.BooleanField(default=False)
    note = models.CharField(max_length=80, blank=True)
    tags = models.ManyToManyField(Tag, blank=True)
    scan = models.FileField(blank=True)

    def __str__(self):
        return self.number


class Line(models.Model):
    invoice = models.ForeignKey(Invoice, models.CASCADE)
    item = models.CharField(max_length=80)
    qty = models.IntegerField()


class Payment(models.Model):
    """Nothing here is unique, so a second submit makes a second record."""

    number = models.CharField(max_length=20)
    payee = models.CharField(max_length=80)
    due = models.DateField()
    amount = models.DecimalField(max_digits=9, decimal_places=2)

    def __str__(self):
        return self.number

from django.contrib import admin
from django.http import HttpResponse

from .models import Customer, Invoice, Line, Payment, Tag

admin.site.register(Customer, search_fields=["name"], ordering=["name"])
admin.site.register(Tag)
admin.site.register(Payment, list_display=["number", "payee", "due", "amount"], search_fields=["number"], list_per_page=25)


class LineInline(admin.TabularInline):
    model = Line
    extra = 1


@admin.register(Invoice)
class InvoiceAdmin(admin.ModelAdmin):
    list_display = ["number", "customer", "due", "note", "amount", "urgent", "status"]
    list_editable = ["status"]
    list_per_page = 25
    search_fields = ["number"]
    list_filter = ["status"]
    autocomplete_fields = ["customer"]
    filter_horizontal = ["tags"]
    inlines = [LineInline]
    actions = ["export"]

    def export(self, request, invoices):
        rows = "".join(f"{invoice.number},{invoice.amount}\n" for invoice in invoices)
        return HttpResponse(rows, "text/csv", headers={"Content-Disposition": "attachment; filename=invoices.csv"})

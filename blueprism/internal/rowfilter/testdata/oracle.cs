// Answers the cases of mono_test.go with .NET itself. Each line of input is a
// culture, a question and its arguments, separated by tabs.
using System;
using System.Data;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

class Oracle
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    static void Main()
    {
        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        var output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
        for (string line; (line = input.ReadLine()) != null;)
        {
            var parts = line.Split('\t');
            CultureInfo.CurrentCulture = new CultureInfo(parts[0]);
            string answer;
            try { answer = Answer(parts[1], parts.Skip(2).ToArray()); }
            catch (Exception) { answer = "error"; }
            output.Write(answer + "\n");
        }
        output.Flush();
    }

    static string Answer(string question, string[] a)
    {
        switch (question)
        {
            case "number": return decimal.Parse(a[0]).ToString();
            case "grouped": return Number(a[0]).ToString("N");
            case "arithmetic": return Calculate(Number(a[0]), a[1], Number(a[2])).ToString();
            case "date": return DateTime.Parse(a[0]).ToString();
            case "format": return Moment(a[0]).ToString(a[1]);
            case "filter": return Ids(Table(a[0]).Select(a[1]));
            case "sort":
                var view = Table(a[0]).DefaultView;
                view.Sort = a[1];
                return Ids(view.ToTable().Rows.Cast<DataRow>().ToArray());
        }
        return "no such question";
    }

    static decimal Number(string text) { return decimal.Parse(text, Invariant); }

    static DateTime Moment(string text) { return DateTime.Parse(text, Invariant, DateTimeStyles.RoundtripKind); }

    static decimal Calculate(decimal left, string op, decimal right)
    {
        switch (op)
        {
            case "+": return left + right;
            case "-": return left - right;
            case "*": return left * right;
            case "/": return left / right;
        }
        return Math.Round(left, (int)right);
    }

    // Rows are separated by semicolons, and their cells by bars.
    static DataTable Table(string rows)
    {
        var table = new DataTable();
        table.Columns.Add("Id", typeof(decimal));
        table.Columns.Add("Name", typeof(string));
        table.Columns.Add("Net Total", typeof(decimal));
        table.Columns.Add("Due", typeof(DateTime));
        table.Columns.Add("Paid", typeof(bool));
        table.Columns.Add("Code", typeof(string));
        foreach (var cells in rows.Split(';').Select(row => row.Split('|')))
            table.Rows.Add(Number(cells[0]), cells[1], Number(cells[2]), Moment(cells[3]), bool.Parse(cells[4]), cells[5]);
        return table;
    }

    static string Ids(DataRow[] rows) { return string.Join(" ", rows.Select(row => row["Id"])); }
}

// bpprobe reads the catalogue of a Blue Prism installation, and checks a file with
// its parser. It reaches the libraries by reflection, so that it compiles without them.
//
//   bpprobe catalog OUT.json
//   bpprobe validate FILE
//
// The exit status is 0 for success, 1 when Blue Prism refuses the file, and 2 when
// the probe could not ask it: those interfaces are internal and may change.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Security.Cryptography;
using System.Text;
using System.Xml;

static class Program
{
    static int Main(string[] args)
    {
        try
        {
            AppDomain.CurrentDomain.AssemblyResolve += Vendor.Resolve;
            if (args.Length == 2 && args[0] == "catalog")
            {
                File.WriteAllText(args[1], Catalog.Dump(), new UTF8Encoding(false));
                return 0;
            }
            if (args.Length == 2 && args[0] == "validate")
                return Validator.Check(args[1]);
            Console.WriteLine("usage: bpprobe catalog OUT.json | validate FILE");
        }
        catch (Exception e)
        {
            Console.WriteLine("UNAVAILABLE: " + e.GetBaseException().Message);
        }
        return 2;
    }
}

static class Vendor
{
    const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static |
        BindingFlags.Instance | BindingFlags.IgnoreCase | BindingFlags.FlattenHierarchy;

    public static readonly string Folder = Environment.GetEnvironmentVariable("BP_INSTALL_DIR") ??
        @"C:\Program Files\Blue Prism Limited\Blue Prism Automate";

    // Resolving by simple name stands in for the installation's binding redirects.
    public static Assembly Resolve(object sender, ResolveEventArgs e)
    {
        string path = Path.Combine(Folder, new AssemblyName(e.Name).Name + ".dll");
        return File.Exists(path) ? Assembly.LoadFrom(path) : null;
    }

    // Find matches the end of a full name, since not every namespace is known.
    public static Type Find(string name, params string[] libraries)
    {
        foreach (string library in libraries)
        {
            Type[] types;
            try { types = Assembly.LoadFrom(Path.Combine(Folder, library + ".dll")).GetTypes(); }
            catch (ReflectionTypeLoadException e) { types = e.Types; }
            Type found = types.FirstOrDefault(t => t != null && ("." + t.FullName.Replace('+', '.')).EndsWith("." + name));
            if (found != null) return found;
        }
        throw new TypeLoadException("no type " + name + " in " + string.Join(", ", libraries));
    }

    // Method picks the overload that takes the arguments. The target is a Type for a static one.
    public static MethodInfo Method(object target, string name, params object[] arguments)
    {
        Type type = target as Type ?? target.GetType();
        MethodInfo found = type.GetMethods(Any).FirstOrDefault(m => m.Name == name &&
            m.GetParameters().Length == arguments.Length && m.GetParameters().Zip(arguments, Takes).All(fits => fits));
        if (found == null) throw new MissingMethodException(type.FullName, name);
        return found;
    }

    static bool Takes(ParameterInfo parameter, object argument)
    {
        Type type = parameter.ParameterType.IsByRef ? parameter.ParameterType.GetElementType() : parameter.ParameterType;
        return argument == null || type.IsInstanceOfType(argument) || type.IsEnum && argument is string;
    }

    // Call leaves the values of by-reference parameters in the arguments.
    public static object Call(object target, string name, params object[] arguments)
    {
        MethodInfo method = Method(target, name, arguments);
        foreach (ParameterInfo p in method.GetParameters().Where(p => p.ParameterType.IsEnum && arguments[p.Position] is string))
            arguments[p.Position] = Enum.Parse(p.ParameterType, (string)arguments[p.Position]);
        return method.Invoke(target is Type ? null : target, arguments);
    }

    // Get reads the first of the properties or fields that exists.
    public static object Get(object target, params string[] names)
    {
        Type type = target as Type ?? target.GetType();
        object instance = target is Type ? null : target;
        foreach (MemberInfo member in names.SelectMany(name => type.GetMember(name, MemberTypes.Property | MemberTypes.Field, Any)))
            return member is FieldInfo ? ((FieldInfo)member).GetValue(instance) : ((PropertyInfo)member).GetValue(instance, null);
        throw new MissingMemberException(type.FullName, names[0]);
    }

    public static string Text(object target, params string[] names) { return Convert.ToString(Get(target, names)); }

    // Items takes a list, a dictionary's values, one item or none.
    public static IEnumerable<object> Items(object value)
    {
        if (value is IDictionary) return ((IDictionary)value).Values.Cast<object>();
        if (value is IEnumerable) return ((IEnumerable)value).Cast<object>();
        return value == null ? new object[0] : new[] { value };
    }
}

static class Catalog
{
    public static string Dump()
    {
        Vendor.Call(Vendor.Find("BluePrism.AppMan.ContainerInitialiser", "BluePrism.AppMan"), "SetUpContainer");
        Type ami = Vendor.Find("BluePrism.AMI.clsAMI", "AMI");
        object launch = Application("BrowserLaunch"), attach = Application("BrowserAttach");
        List<object> types = Vendor.Items(Vendor.Call(ami, "GetElementTypes"))
            .Where(t => Vendor.Text(t, "AppType") == "Web" || Vendor.Text(t, "AppType") == "Application").ToList();
        return Record(
            "formatVersion", "1",
            "source", Quote(ami.Assembly.GetName().Version.ToString()),
            "browserElementTypes", List(types, t => ElementType(ami, t, launch)),
            "browserAttachApplication", ElementType(ami, types.First(t => Vendor.Text(t, "ID") == "Application"), attach),
            "webIdentifiers", List(Vendor.Call(Identifiers(ami), "GetByAppTypes", "Web"), Value));
    }

    static object Identifiers(Type ami)
    {
        try { return Vendor.Get(ami, "ApplicationGroupedIdentifiers"); }
        catch (MissingMemberException) { return Vendor.Find("ApplicationGroupedIdentifiers", "AMI"); }
    }

    static object Application(string id)
    {
        var document = new XmlDocument();
        document.LoadXml("<apptypeinfo><id>" + id + "</id><parameters /></apptypeinfo>");
        return Vendor.Call(Vendor.Find("BluePrism.ApplicationManager.AMI.ApplicationTypeInfo", "AMI"), "FromXML", document.DocumentElement);
    }

    static string ElementType(Type ami, object type, object application)
    {
        return Record(
            "id", Quote(Vendor.Text(type, "ID")),
            "actions", List(Vendor.Call(ami, "GetAllowedActions", type, application), Operation),
            "readActions", List(Vendor.Call(ami, "GetAllowedReadActions", type, application), Operation),
            "writeActions", List(Vendor.Call(ami, "GetAllowedWriteAction", type), Operation),
            "conditions", List(Vendor.Call(ami, "GetAllowedConditions", type, application), Operation));
    }

    static string Operation(object operation)
    {
        return Record(
            "id", Quote(Vendor.Text(operation, "ID")),
            "returns", Quote(Vendor.Text(operation, "ReturnDataType", "DataType")),
            "arguments", List(Vendor.Get(operation, "Arguments"), Value));
    }

    static string Value(object value)
    {
        return Record("id", Quote(Vendor.Text(value, "ID")), "dataType", Quote(Vendor.Text(value, "DataType")));
    }

    // Record takes each name followed by its value, which is JSON already.
    static string Record(params string[] pairs)
    {
        return "{" + string.Join(",", Enumerable.Range(0, pairs.Length / 2).Select(i => Quote(pairs[2 * i]) + ":" + pairs[2 * i + 1])) + "}";
    }

    static string List(object items, Func<object, string> encode) { return "[" + string.Join(",", Vendor.Items(items).Select(encode)) + "]"; }

    static string Quote(string text)
    {
        return "\"" + string.Concat(text.Select(c => c < ' ' || c == '"' || c == '\\' ? "\\u" + ((int)c).ToString("x4") : c.ToString())) + "\"";
    }
}

static class Validator
{
    const string ProcessCore = "BluePrism.AutomateProcessCore", AppCore = "BluePrism.AutomateAppCore";
    const int MaxBytes = 4 << 20, MaxFaults = 20;
    const string Slots = ".//calculation/@expression | decision/@expression | alert/@expression | choices/choice/@expression | " +
        "inputs/input/@expr | step/@expr | exception/@detail | .//argument/value | .//elementparameter/expression | timeout";

    public static int Check(string path)
    {
        if (new FileInfo(path).Length > MaxBytes) throw new NotSupportedException("the file is over 4 MiB");
        string xml = File.ReadAllText(path);
        var document = new XmlDocument { XmlResolver = null };
        document.LoadXml(xml);

        Vendor.Call(Vendor.Find("BluePrism.StartUp.ContainerInitialiser", "BluePrism.StartUp"), "SetUpContainer");
        Vendor.Call(Core("APC"), "AddFunction", Activator.CreateInstance(Core("EnvironmentFunctions.IsStopRequestedFunction"), new object[] { null }));
        object[] arguments = { Vendor.Get(Core("clsGroupObjectDetails"), "Empty"), xml, false };
        MethodInfo parse = Vendor.Method(Core("BluePrismProcess"), "FromXmlThrowsErrors", arguments);
        object process;
        try { process = parse.Invoke(null, arguments); }
        catch (TargetInvocationException e)
        {
            Exception cause = e.GetBaseException();
            if (cause is IOException || cause is TypeLoadException || cause is MissingMemberException) throw;
            Console.WriteLine("INVALID: " + cause.Message);
            return 1;
        }
        return CheckExpressions(process, document.DocumentElement);
    }

    static Type Core(string name) { return Vendor.Find(name, ProcessCore, AppCore); }

    static int CheckExpressions(object process, XmlElement root)
    {
        Type evaluator = Core(ProcessCore + ".Expression");
        XmlNodeList stages = root.SelectNodes("stage");
        var faults = new List<string>();
        int examined = 0, blank = 0;
        for (int i = 0; i < stages.Count; i++)
        {
            XmlNodeList slots = stages[i].SelectNodes(Slots);
            for (int j = 0; j < slots.Count; j++)
            {
                if (slots[j].InnerText.Trim() == "") { blank++; continue; }
                examined++;
                object stage = Vendor.Call(process, "GetStage", new Guid(stages[i].Attributes["stageid"].Value));
                object[] arguments = { slots[j].InnerText, null, stage, true, null, null };
                if (!(bool)Vendor.Call(evaluator, "EvaluateExpression", arguments) || !HasWantedType(slots[j], arguments[1]))
                    faults.Add("  stage-index=" + i + " expression-slot=" + j + " code=INVALID_EXPRESSION");
            }
        }
        if (faults.Count > 0)
        {
            Console.WriteLine("INVALID: expressions refused: " + faults.Count);
            faults.Take(MaxFaults).ToList().ForEach(Console.WriteLine);
            return 1;
        }
        byte[] hash = SHA256.Create().ComputeHash(Encoding.UTF8.GetBytes(root.GetAttribute("name")));
        Console.WriteLine("OK: name-sha256=" + string.Concat(hash.Select(b => b.ToString("x2"))) +
            " type=" + (root.GetAttribute("type") == "object" ? "Object" : "Process") + " stages=" + stages.Count);
        Console.WriteLine("Offline expressions: checked=" + examined + " optional-empty=" + blank + " unsupported=0.");
        return 0;
    }

    // A decision must be a flag and a timeout a number, where the type can be told.
    static bool HasWantedType(XmlNode slot, object result)
    {
        string owner = slot is XmlAttribute ? ((XmlAttribute)slot).OwnerElement.Name : slot.Name;
        string wanted = owner == "decision" ? "flag" : owner == "timeout" ? "number" : null;
        if (wanted == null || result == null) return true;
        string type = Vendor.Text(result, "DataType").ToLowerInvariant();
        return type == wanted || type == "unknown";
    }
}

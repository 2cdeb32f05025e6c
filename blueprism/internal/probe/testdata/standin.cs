// A stand-in for Blue Prism's libraries, with the members that the probe calls.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Xml;

namespace BluePrism.AppMan
{
    public static class ContainerInitialiser { public static bool Done; public static void SetUpContainer() { Done = true; } }
}

namespace BluePrism.StartUp
{
    public static class ContainerInitialiser { public static bool Done; public static void SetUpContainer() { Done = true; } }
}

namespace BluePrism.ApplicationManager.AMI
{
    public class ApplicationTypeInfo
    {
        public string ID;
        public static ApplicationTypeInfo FromXML(XmlElement e) { return new ApplicationTypeInfo { ID = e["id"].InnerText }; }
    }
}

namespace BluePrism.AMI
{
    using App = BluePrism.ApplicationManager.AMI.ApplicationTypeInfo;

    public enum AppType { Application, Web, Win32 }
    public class Element { public string ID { get; set; } public AppType AppType { get; set; } }
    public class Value { public string ID, DataType; }
    public class Step { public string ID, ReturnDataType; public List<Value> Arguments = Tracking(); public static List<Value> Tracking() { return new List<Value> { new Value { ID = "trackingid", DataType = "Text" } }; } }
    public class Condition { public string ID, DataType; public List<Value> Arguments = Step.Tracking(); }

    public static class ApplicationGroupedIdentifiers
    {
        public static Value[] GetByAppTypes(AppType type) { return new[] { new Value { ID = type == AppType.Web ? "wXPath" : "other", DataType = "text" } }; }
    }

    public static class clsAMI
    {
        public static IEnumerable<Element> GetElementTypes()
        {
            if (!AppMan.ContainerInitialiser.Done) throw new InvalidOperationException("no container");
            yield return new Element { ID = "Application", AppType = AppType.Application };
            yield return new Element { ID = "Web\"Sliderø", AppType = AppType.Web };
            yield return new Element { ID = "Window", AppType = AppType.Win32 };
        }
        public static Step[] GetAllowedActions(Element e, App app) { return new[] { new Step { ID = e.ID == "Application" ? "Launch" : "WebClick" } }; }
        public static Step[] GetAllowedReadActions(Element e, App app) { return new[] { new Step { ID = app.ID == "BrowserAttach" ? "IsConnected" : "WebIsConnected", ReturnDataType = "flag" } }; }
        public static Step GetAllowedWriteAction(Element e) { return e.ID == "Application" ? null : new Step { ID = "WebWrite" }; }
        public static Condition[] GetAllowedConditions(Element e, App app) { return new[] { new Condition { ID = "WebCheckExists", DataType = "flag" } }; }
    }
}

namespace BluePrism.AutomateAppCore
{
    public class EnvironmentFunctions { public class IsStopRequestedFunction { public IsStopRequestedFunction(string parent) { } } }
}

namespace BluePrism.AutomateProcessCore
{
    public static class APC { public static bool CanStop; public static void AddFunction(object function) { CanStop = true; } }
    public class clsGroupObjectDetails { public static readonly clsGroupObjectDetails Empty = new clsGroupObjectDetails(); }
    public class Result { public string DataType; }

    public class BluePrismProcess
    {
        public static BluePrismProcess FromXmlThrowsErrors(clsGroupObjectDetails details, string xml, bool editable)
        {
            if (!StartUp.ContainerInitialiser.Done) throw new TypeLoadException("no container");
            if (xml.Contains("Unloadable")) throw new InvalidOperationException("the stage cannot be loaded");
            return new BluePrismProcess();
        }
        public object GetStage(Guid id) { return id; }
    }

    public static class Expression
    {
        public static bool EvaluateExpression(string text, ref Result result, object stage, bool checkOnly, ref object info, ref string error)
        {
            result = new Result { DataType = text.All(char.IsDigit) ? "number" : "flag" };
            return checkOnly && APC.CanStop && !text.Contains(" And ");
        }
    }
}

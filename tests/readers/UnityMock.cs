// The part of Unity's API that the import script uses, and a Main that runs the menu item twice in a
// project folder, in a locale with decimal commas, and prints the scene.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEngine;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 operator *(Vector3 v, float s) => new Vector3(v.x * s, v.y * s, v.z * s);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        public static Quaternion operator *(Quaternion a, Quaternion b) => new Quaternion(
            a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
            a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
    }

    public class Object
    {
        public string name;
        public static void DestroyImmediate(Object gone) => GameObject.All.RemoveAll(each => each.transform.root == ((GameObject)gone).transform);
    }

    public class Transform : Object
    {
        public Vector3 localPosition, position, localScale = new Vector3(1, 1, 1);
        public Quaternion localRotation = new Quaternion(0, 0, 0, 1), rotation;
        public Transform parent;
        public Transform root => parent == null ? this : parent.root;
        public void SetParent(Transform parent, bool worldPositionStays) => this.parent = parent;
        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) { }
    }

    public class GameObject : Object
    {
        public static readonly List<GameObject> All = new List<GameObject>();
        public readonly Transform transform = new Transform();
        public GameObject(string name) { this.name = name; All.Add(this); }
    }

    public static class Debug
    {
        public static void LogWarning(object message) => Console.Error.WriteLine(message);
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        public GameObject[] GetRootGameObjects() => GameObject.All.Where(each => each.transform.parent == null).ToArray();
    }

    public static class SceneManager
    {
        public static Scene GetActiveScene() => new Scene();
    }
}

namespace UnityEditor.SceneManagement
{
    public static class EditorSceneManager
    {
        public static bool MarkSceneDirty(UnityEngine.SceneManagement.Scene scene) => true;
    }
}

namespace UnityEditor
{
    public class MenuItem : Attribute
    {
        public MenuItem(string itemName) { }
    }

    public static class AssetDatabase
    {
        public static string[] FindAssets(string filter) => Directory.GetFiles("Assets", "*", SearchOption.AllDirectories)
            .Where(path => filter.EndsWith("t:MonoScript") ? path.EndsWith(".cs") : path.EndsWith(".glb") || path.EndsWith(".prefab"))
            .Where(path => Path.GetFileName(path).Contains(filter.Split(' ')[0])).ToArray();
        public static string GUIDToAssetPath(string guid) => guid;
        public static void Refresh() { }

        public static T LoadAssetAtPath<T>(string assetPath) where T : UnityEngine.Object
        {
            var asset = File.Exists(assetPath) ? new GameObject(assetPath) : null;
            GameObject.All.Remove(asset);
            return asset as T;
        }
    }

    public static class PrefabUtility
    {
        public static void RecordPrefabInstancePropertyModifications(UnityEngine.Object targetObject) { }

        public static UnityEngine.Object InstantiatePrefab(UnityEngine.Object asset, Transform parent)
        {
            var made = new GameObject(asset.name);
            made.transform.parent = parent;
            return made;
        }
    }

    public static class EditorUtility
    {
        public static bool DisplayCancelableProgressBar(string title, string info, float progress) => false;
        public static void ClearProgressBar() { }
    }

    public static class Undo
    {
        public static void DestroyObjectImmediate(UnityEngine.Object gone) => UnityEngine.Object.DestroyImmediate(gone);
        public static void RegisterCreatedObjectUndo(UnityEngine.Object made, string name) { }
    }
}

public static class Editor
{
    public static void Main()
    {
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        new GameObject("Main Camera");
        var menu = typeof(Editor).Assembly.GetTypes().SelectMany(type => type.GetMethods())
            .Single(method => method.IsDefined(typeof(UnityEditor.MenuItem), false));
        menu.Invoke(null, null);
        menu.Invoke(null, null);
        foreach (var each in GameObject.All)
        {
            Vector3 p = each.transform.localPosition;
            Quaternion q = each.transform.localRotation;
            var numbers = new[] { p.x, p.y, p.z, q.x, q.y, q.z, q.w, each.transform.localScale.x };
            Console.WriteLine(each.name + "\t" + string.Join("\t", numbers.Select(n => n.ToString("R", CultureInfo.InvariantCulture))));
        }
    }
}

// Places a Scatter Studio export in the open scene: Tools > Scatter Studio > Import > <name>.
// Running it again replaces what it placed before. Exporting again replaces this file.
//
// The first run writes <name>.mapping.csv beside the table. That file is yours: each line is
// "prop id,scale,asset path", and an empty path leaves the prop out.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

public class ImportScatter
{
    const string Name = "EXPORT_NAME";
    const string Table = "TABLE_FILE";
    const string RootName = "Scatter Studio: " + Name;

    class Model
    {
        public GameObject Prefab;
        public float Scale;
    }

    [MenuItem("Tools/Scatter Studio/Import/" + Name)]
    public static void Import()
    {
        string script = Find(System.Reflection.MethodBase.GetCurrentMethod().DeclaringType.Name, "MonoScript").First();
        string companions = Path.GetDirectoryName(Path.GetDirectoryName(script)).Replace('\\', '/');
        string folder = Path.GetDirectoryName(companions);
        // id,layer,category,prop,x,y,z,qx,qy,qz,qw,scale,r,g,b in Unity's frame. No field is quoted.
        var rows = File.ReadLines(Path.Combine(folder, Table)).Skip(1)
            .Where(line => line.Length > 0).Select(line => line.Split(','));
        string mapping = Path.Combine(folder, Name + ".mapping.csv");
        var models = LoadModels(mapping, rows.Select(row => row[3]).Distinct().ToList(), companions);

        // The old props go only once the new ones stand, so a failure or Cancel changes nothing.
        var scene = SceneManager.GetActiveScene();
        var earlier = scene.GetRootGameObjects().Where(found => found.name == RootName).ToList();
        var root = new GameObject(RootName);
        bool placed = false;
        try
        {
            placed = Place(rows, models, root.transform);
        }
        finally
        {
            EditorUtility.ClearProgressBar();
            if (!placed) UnityEngine.Object.DestroyImmediate(root);
        }
        if (!placed) return;
        foreach (var old in earlier)
        {
            root.transform.SetPositionAndRotation(old.transform.position, old.transform.rotation);
            root.transform.localScale = old.transform.localScale;
            Undo.DestroyObjectImmediate(old);
        }
        Undo.RegisterCreatedObjectUndo(root, "Import " + Name);
        EditorSceneManager.MarkSceneDirty(scene);
    }

    static bool Place(IEnumerable<string[]> rows, Dictionary<string, Model> models, Transform root)
    {
        var layers = new Dictionary<string, Transform>();
        int total = rows.Count(), done = 0;
        foreach (var row in rows)
        {
            if (done++ % 1000 == 0 && EditorUtility.DisplayCancelableProgressBar(RootName, row[3], (float)done / total))
                return false;
            Model model = models[row[3]];
            if (model.Prefab == null) continue;
            if (!layers.ContainsKey(row[1]))
            {
                layers[row[1]] = new GameObject(row[1]).transform;
                layers[row[1]].SetParent(root, false);
            }
            float[] n = row.Skip(4).Take(8).Select(Number).ToArray();
            Transform own = model.Prefab.transform; // An FBX's root often holds a turn and a scale.
            Transform prop = ((GameObject)PrefabUtility.InstantiatePrefab(model.Prefab, layers[row[1]])).transform;
            prop.localPosition = new Vector3(n[0], n[1], n[2]);
            prop.localRotation = new Quaternion(n[3], n[4], n[5], n[6]) * own.localRotation;
            prop.localScale = own.localScale * (n[7] * model.Scale);
            PrefabUtility.RecordPrefabInstancePropertyModifications(prop);
        }
        return true;
    }

    // A prop that the mapping lacks gets a line: the project's own asset of that name, else the exported model.
    static Dictionary<string, Model> LoadModels(string mapping, List<string> props, string companions)
    {
        var lines = File.Exists(mapping) ? File.ReadAllLines(mapping).ToList() : new List<string> { "prop,scale,asset" };
        var models = new Dictionary<string, Model>();
        int known = lines.Count;
        foreach (string prop in props)
        {
            string line = lines.Skip(1).FirstOrDefault(each => each.Split(',')[0].Trim() == prop);
            if (line == null)
            {
                string own = Find(prop, "GameObject").Where(path => !path.StartsWith(companions + "/"))
                    .OrderBy(path => !path.EndsWith(".prefab")).FirstOrDefault();
                lines.Add(line = prop + ",1," + (own ?? companions + "/props/" + prop + ".glb"));
            }
            string[] fields = (line + ",,").Split(new[] { ',' }, 3);
            string asset = fields[2].Trim(' ', ',', '"');
            var prefab = asset == "" ? null : AssetDatabase.LoadAssetAtPath<GameObject>(asset);
            if (prefab == null && asset != "")
                Debug.LogWarning(prop + " is left out: " + asset + " is not a prefab or model. Install glTFast, or edit " + mapping);
            models[prop] = new Model { Prefab = prefab, Scale = fields[1].Trim() == "" ? 1 : Number(fields[1]) };
        }
        if (lines.Count > known)
        {
            File.WriteAllLines(mapping, lines);
            AssetDatabase.Refresh();
        }
        return models;
    }

    static IEnumerable<string> Find(string name, string type)
    {
        return AssetDatabase.FindAssets(name + " t:" + type).Select(guid => AssetDatabase.GUIDToAssetPath(guid))
            .Where(path => Path.GetFileNameWithoutExtension(path) == name).OrderBy(path => path, StringComparer.Ordinal);
    }

    static float Number(string text)
    {
        return float.Parse(text, CultureInfo.InvariantCulture);
    }
}

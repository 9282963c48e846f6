// Tests each method of Landform.cs, and so the layout of each struct. It writes its files into the current folder.

using System;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using Landform;

const string Plain = @"
params = { level = 10.25, tilt = [0, 0] }
nodes = { height = 'level + dot(tilt, p.xz)', place = 'p', material = 7, 'größe' = 'x', grass = 1 }
materials.sand = { id = 3, color = '#d8c38a' }
surface = { color = ""color('#336699')"", layers = ['grass'], water = 12 }
scatter.pines = { spacing = 4, scale = [2, 2] }";

var onCpu = new Options { Backend = Backend.Cpu, Threads = 1, Exact = true };
int passed = 0;
int failed = 0;

using Graph graph = Graph.Parse(Plain);
ReadGraphsAndMaps();
EditAndSaveWorlds();
FollowScenes();
ThrowOnMistakes();
Console.WriteLine($"{passed} passed, {failed} failed");
return failed == 0 ? 0 : 1;

void ReadGraphsAndMaps()
{
    using Graph tilted = Graph.Parse(Plain);
    tilted.SetParam("tilt", 1, 100);
    tilted.Seed = -5;
    Expect(tilted.Seed == -5 && tilted.HasWater && tilted.MaterialColor(3) == 0xd8c38a);
    Expect(tilted.GetParams()["tilt"].SequenceEqual(new double[] { 1, 100 }));

    using Generator terrain = Generator.Create(graph, onCpu);
    terrain.SetGraph(tilted);
    var grid = new Grid { Width = 3, Height = 2, OriginX = 1, Spacing = 2 };
    Expect(terrain.Heightmap(grid)[1, 2] == 215.25f && terrain.Heightmap(grid, "größe")[1, 2] == 5);
    Expect(terrain.Sample(new Point[] { new(1, 2, 3), new(4, 5, 6) }, "place", components: 3)[5] == 6);
    Expect(terrain.Raycast().Length == 0);
}

void EditAndSaveWorlds()
{
    using (World world = World.Create("größe.world", graph, 0.5, onCpu))
    {
        world.BeginStep();
        world.Apply(new Brush { Shape = Shape.Capsule, Center = new(-5, 10, 0), End = new(5, 10, 0), Radius = 4 });
        world.Apply(new Brush { Shape = Shape.Box, Effect = Effect.Build, HalfSize = new(2, 30, 2), Material = 9 });
        world.EndStep();
        Expect(Ground(world) is { IsHit: true, Material: 9 } && Math.Abs(Ground(world).Distance - 70) < 0.01);
        Expect(world.Undo() && Ground(world).Material == 7 && !world.Undo() && world.Redo());
        world.Flush();
        world.SaveAs("copy.world");
    }
    using World opened = World.Open("größe.world", onCpu);
    using World copy = World.FromBytes(File.ReadAllBytes("copy.world"), onCpu);
    using Graph stored = copy.CopyGraph();
    Expect(opened.Revision == 5 && Ground(copy).Material == 9 && stored.GetParams().Count == 2);
}

void FollowScenes()
{
    using Generator terrain = Generator.Create(graph, onCpu);
    using Scene ground = Scene.Create(terrain, new SceneSettings { Reach = 40, Voxel = 0.5, MeshesPerUpdate = 1 });
    Changes first = UpdateUntil(ground, changes => changes.Added.Length > 0);
    Mesh mesh = ground.GetMesh(first.Added.Single());
    Vertex vertex = mesh.Vertices[mesh.Indices.Last()];
    Expect(mesh.Voxel == 0.5 && mesh.Origin.Y + mesh.Voxel * vertex.Position.Y == 10.25);
    Expect(Vector3.Distance(vertex.Normal, Vector3.UnitY) < 1e-6 && vertex.Material == 7);
    Expect(mesh.Surface.Last() is { Red: 0x33, Blue: 0x99, Layer0: 255, WaterDepth: 1.75f });
    UpdateUntil(ground, changes => changes.Pending == 0);
    Expect(ground.IsReady(new(0, 10, 0), 1) && !ground.IsReady(new(900, 10, 0), 1));

    ground.ShowObjects("pines", 30);
    Patch patch = ground.GetPatch(UpdateUntil(ground, changes => changes.PatchesAdded.Length > 0).PatchesAdded[0]);
    ScatteredObject pine = patch.Objects.Last();
    Expect(patch.Layer == "pines" && pine.Scale == 2 && Math.Abs(pine.Rotation.Length() - 1) < 1e-5);

    using Scene water = Scene.Create(terrain, new SceneSettings { Reach = 40, IsWater = true });
    Mesh sea = water.GetMesh(UpdateUntil(water, changes => changes.Added.Length > 0).Added[0]);
    Expect(sea.Surface.Length == 0 && sea.Origin.Y + sea.Vertices[0].Position.Y == 12);
}

void ThrowOnMistakes()
{
    Expect(Thrown(() => Graph.Parse("nodes.height = '('")) is LandformException { Status: Status.BadGraph });
    Expect(Thrown(() => Graph.Load("missing.toml")) is LandformException { Status: Status.FileError });
    Expect(Thrown(() => Graph.Load("a\0b")) is ArgumentException);
    Expect(Thrown(() => Generator.Create(null!)) is ArgumentNullException);
    Graph disposed = Graph.Parse(Plain);
    disposed.Dispose();
    Expect(Thrown(() => Generator.Create(disposed)) is ObjectDisposedException);
}

Hit Ground(World world)
{
    using Generator snapshot = world.Snapshot();
    return snapshot.Raycast(new Ray { Origin = new(0, 100, 0), Direction = new(0, -1, 0), Reach = 200 })[0];
}

Changes UpdateUntil(Scene scene, Func<Changes, bool> isDone)
{
    Changes changes;
    do
    {
        scene.Update(new Viewer { DrawReach = 40, ColliderReach = 16 });
        changes = scene.GetChanges();
    } while (!isDone(changes));
    return changes;
}

Exception? Thrown(Action action)
{
    try
    {
        action();
        return null;
    }
    catch (Exception error)
    {
        return error;
    }
}

void Expect(bool holds, [CallerLineNumber] int line = 0)
{
    passed += holds ? 1 : 0;
    failed += holds ? 0 : 1;
    if (!holds)
    {
        Console.Error.WriteLine($"line {line} failed");
    }
}

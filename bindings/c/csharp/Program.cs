// A tour of Landform.cs, which takes the path of a graph. It prints what examples/tour.c does, and then a little more.

using System;
using System.Linq;
using System.Threading;
using Landform;

if (args.Length != 1)
{
    Console.Error.WriteLine("usage: dotnet run GRAPH");
    return 1;
}

using Graph graph = Graph.Load(args[0]);
foreach (var (name, value) in graph.GetParams())
{
    Console.WriteLine($"{name} = {value[0]}");
}

using World world = World.InMemory(graph, options: new Options { Backend = Backend.Cpu });
using Generator terrain = world.Snapshot();
float[,] heights = terrain.Heightmap(new Grid { Width = 257, Height = 257, Spacing = 4 });
Console.WriteLine($"The highest point is at {heights.Cast<float>().Max():F2} m.");

Hit hit = terrain.Raycast(new Ray { Origin = new(0, 1000, 0), Direction = new(0, -1, 0), Reach = 2000 })[0];
Console.WriteLine($"The ground at the origin is at {hit.Position.Y:F2} m.");

var player = new Viewer { Position = hit.Position, DrawReach = 512, ColliderReach = 16 };
using Scene scene = Scene.Create(terrain, new SceneSettings { Reach = 512 });
Console.WriteLine($"The view has {RunFrames()} triangles.");

world.Apply(new Brush { Effect = Effect.Dig, Center = hit.Position, Radius = 5 });
Console.WriteLine($"A dig made {RunFrames()} again.");

try
{
    graph.SetParam("no_such_param", 1);
}
catch (LandformException error)
{
    Console.WriteLine($"A mistake throws {error.Status}: {error.Message}");
}
return 0;

// Runs frames until the scene has all that the player needs, and gives the number of triangles that it added.
int RunFrames()
{
    int triangles = 0;
    Changes changes;
    do
    {
        scene.Update(player);
        changes = scene.GetChanges();
        triangles += changes.Added.Sum(id => scene.GetMesh(id).Indices.Length / 3);
        // An engine would upload those meshes, apply the other lists, and draw.
        Thread.Sleep(1);
    } while (changes.Pending > 0);
    return triangles;
}

// landform for C#: copy this file into a project, and put the landform_c library where .NET or Unity finds it.
//
// Each class wraps one of the handles of landform.h, which has the details. A call that fails throws a
// LandformException. Units are metres, +y is up, and north is -z. Unity's axes are left-handed, so there negate each z,
// and swap two corners of each triangle.

#nullable enable

using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Landform
{
    public enum Status { Ok, NullPointer, BadArgument, BadGraph, FileError, Locked, GpuError, Stopped, InternalError }

    public enum Backend : uint { Auto, Gpu, Cpu, Reference }

    public enum Shape : uint { Sphere, Box, Capsule, Hemisphere }

    public enum Effect : uint { Dig, Build, Paint, Smooth, Flatten }

    public sealed class LandformException : Exception
    {
        public Status Status { get; }

        public LandformException(Status status, string message) : base(message) => Status = status;
    }

    /// <summary>A checked graph with its assets, params and seed.</summary>
    public sealed class Graph : Handle
    {
        /// <summary>Reads a TOML or JSON graph. Its assets' paths are relative to it.</summary>
        public static Graph Load(string path)
        {
            Native.landform_graph_load(Native.Text(path), out Graph graph).Check();
            return graph;
        }

        public static Graph Parse(string source)
        {
            Native.landform_graph_parse(Native.Text(source), IntPtr.Zero, 0, out Graph graph).Check();
            return graph;
        }

        /// <summary>Generators that exist keep the old seed.</summary>
        public long Seed
        {
            get => Info.Seed;
            set => Native.landform_graph_set_seed(this, value).Check();
        }

        public bool HasWater => Info.HasWater;

        private Native.GraphInfo Info
        {
            get
            {
                Native.landform_graph_info(this, out Native.GraphInfo info).Check();
                return info;
            }
        }

        /// <summary>A copy of each param's current components.</summary>
        public Dictionary<string, double[]> GetParams()
        {
            var values = new Dictionary<string, double[]>();
            for (nuint index = 0; index < Info.ParamCount; index++)
            {
                Native.landform_graph_param(this, index, out Native.Param param).Check();
                values[Native.ToText(param.Name)] = param.Value.AsSpan(0, (int)param.Components).ToArray();
            }
            GC.KeepAlive(this);
            return values;
        }

        /// <summary>Generators that exist keep the old value.</summary>
        public void SetParam(string name, params double[] components) =>
            Native.landform_graph_set_param(this, Native.Text(name), components, (nuint)components.Length).Check();

        /// <summary>A material's colour as 0xRRGGBB in sRGB, for meshes that have no surface values.</summary>
        public uint MaterialColor(byte material)
        {
            Native.landform_graph_material_color(this, material, out uint color).Check();
            return color;
        }

        protected override bool ReleaseHandle() => Native.landform_graph_free(handle) == Status.Ok;
    }

    /// <summary>Makes terrain from a graph. Threads can share one, but not while one calls SetGraph.</summary>
    public sealed class Generator : Handle
    {
        public static Generator Create(Graph graph, Options options = default)
        {
            Native.landform_generator_new(graph, options, out Generator generator).Check();
            return generator;
        }

        /// <summary>Changes to a copy of another graph, and keeps the back end.</summary>
        public void SetGraph(Graph graph) => Native.landform_generator_set_graph(this, graph).Check();

        /// <summary>The heights, or a float node's values, indexed [row, column]. Row 0 has the least z.</summary>
        public float[,] Heightmap(Grid grid, string? node = null)
        {
            var values = new float[grid.Height, grid.Width];
            var count = (nuint)values.LongLength;
            Status status = node == null
                ? Native.landform_generator_heightmap(this, grid, values, count)
                : Native.landform_generator_map(this, Native.Text(node), grid, values, count);
            status.Check();
            return values;
        }

        /// <summary>A node's components at each point in turn.</summary>
        public double[] Sample(Point[] points, string node = "density", int components = 1)
        {
            var values = new double[checked(points.Length * components)];
            Native.landform_generator_sample(
                this, Native.Text(node), points, (nuint)points.Length, values, (nuint)values.Length).Check();
            return values;
        }

        /// <summary>A hit for each ray. One call for many rays is far faster than a call for each.</summary>
        public Hit[] Raycast(params Ray[] rays)
        {
            var hits = new Hit[rays.Length];
            Native.landform_generator_raycast(this, rays, hits, (nuint)rays.Length).Check();
            return hits;
        }

        protected override bool ReleaseHandle() => Native.landform_generator_free(handle) == Status.Ok;
    }

    /// <summary>Terrain that can be dug and built on. Dispose cannot report a failure, so call Flush first.</summary>
    public sealed class World : Handle
    {
        public static World InMemory(Graph graph, double voxel = 1, Options options = default)
        {
            Native.landform_world_new(graph, voxel, options, out World world).Check();
            return world;
        }

        /// <summary>Starts a world in a new file. It never replaces one.</summary>
        public static World Create(string path, Graph graph, double voxel = 1, Options options = default)
        {
            Native.landform_world_create(Native.Text(path), graph, voxel, options, out World world).Check();
            return world;
        }

        public static World Open(string path, Options options = default)
        {
            Native.landform_world_open(Native.Text(path), options, out World world).Check();
            return world;
        }

        /// <summary>Opens a copy of a world file's bytes. Its edits stay in memory.</summary>
        public static World FromBytes(byte[] bytes, Options options = default)
        {
            Native.landform_world_from_bytes(bytes, (nuint)bytes.Length, options, out World world).Check();
            return world;
        }

        /// <summary>The number of edits so far. Undos and redos count too.</summary>
        public ulong Revision
        {
            get
            {
                Native.landform_world_revision(this, out ulong revision).Check();
                return revision;
            }
        }

        /// <summary>A generator of the world as it is now. Only its scenes follow later edits.</summary>
        public Generator Snapshot()
        {
            Native.landform_world_snapshot(this, out Generator generator).Check();
            return generator;
        }

        public Graph CopyGraph()
        {
            Native.landform_world_graph(this, out Graph graph).Check();
            return graph;
        }

        public void Apply(Brush brush) => Native.landform_world_apply(this, brush).Check();

        /// <summary>Makes the edits from here to EndStep one step for Undo.</summary>
        public void BeginStep() => Native.landform_world_begin_step(this).Check();

        public void EndStep() => Native.landform_world_end_step(this).Check();

        /// <summary>Takes back the last edit or step, and says whether there was one.</summary>
        public bool Undo()
        {
            Native.landform_world_undo(this, out byte wasUndone).Check();
            return wasUndone != 0;
        }

        public bool Redo()
        {
            Native.landform_world_redo(this, out byte wasRedone).Check();
            return wasRedone != 0;
        }

        public void Flush() => Native.landform_world_flush(this).Check();

        /// <summary>Writes a copy. It may replace an older world that is not open, but no other kind of file.</summary>
        public void SaveAs(string path) => Native.landform_world_save_as(this, Native.Text(path)).Check();

        protected override bool ReleaseHandle() => Native.landform_world_free(handle) == Status.Ok;
    }

    /// <summary>The meshes and the objects around some viewers. Its own threads make them.</summary>
    public sealed class Scene : Handle
    {
        public static Scene Create(Generator generator, SceneSettings settings)
        {
            Native.landform_scene_new(generator, settings, out Scene scene).Check();
            return scene;
        }

        /// <summary>Keeps a scatter layer's objects out to a distance from the viewers.</summary>
        public void ShowObjects(string layer, double distance) =>
            Native.landform_scene_show_objects(this, Native.Text(layer), distance).Check();

        /// <summary>Moves the viewers, and takes in what is ready. Then apply GetChanges, even if this threw.</summary>
        public void Update(params Viewer[] viewers) =>
            Native.landform_scene_update(this, viewers, (nuint)viewers.Length).Check();

        /// <summary>What the last update did.</summary>
        public Changes GetChanges() => Copying(() =>
        {
            Native.landform_scene_changes(this, out Native.Changes changes).Check();
            return new Changes(changes);
        });

        public Mesh GetMesh(ulong id) => Copying(() =>
        {
            Native.landform_scene_mesh(this, id, out Native.Mesh mesh).Check();
            return new Mesh(mesh);
        });

        public Patch GetPatch(ulong id) => Copying(() =>
        {
            Native.landform_scene_patch(this, id, out Native.Patch patch).Check();
            return new Patch(patch);
        });

        /// <summary>Whether the ground around a point is in place. Until it is, hold a body there still.</summary>
        public bool IsReady(Point point, double reach)
        {
            Native.landform_scene_is_ready(this, point, reach, out byte isReady).Check();
            return isReady != 0;
        }

        /// <summary>Keeps the scene from being finalized while its memory is read.</summary>
        private T Copying<T>(Func<T> copy)
        {
            T result = copy();
            GC.KeepAlive(this);
            return result;
        }

        protected override bool ReleaseHandle() => Native.landform_scene_free(handle) == Status.Ok;
    }

    /// <summary>The ids that one update changed. Apply the lists in this order, and all within one frame.</summary>
    public sealed class Changes
    {
        public readonly ulong[] Added, Shown, Hidden, CollidersOn, CollidersOff, Removed, PatchesAdded, PatchesRemoved;
        /// <summary>The number of chunks that the scene is still waiting for.</summary>
        public readonly int Pending;

        internal Changes(Native.Changes changes)
        {
            Added = changes.Added.ToArray();
            Shown = changes.Shown.ToArray();
            Hidden = changes.Hidden.ToArray();
            CollidersOn = changes.CollidersOn.ToArray();
            CollidersOff = changes.CollidersOff.ToArray();
            Removed = changes.Removed.ToArray();
            PatchesAdded = changes.PatchesAdded.ToArray();
            PatchesRemoved = changes.PatchesRemoved.ToArray();
            Pending = (int)changes.Pending;
        }
    }

    /// <summary>The mesh of one chunk. To draw it, scale it by Voxel and move it to Origin.</summary>
    public sealed class Mesh
    {
        public readonly Point Origin;
        public readonly double Voxel;
        public readonly Vertex[] Vertices;
        /// <summary>One for each vertex, or none if the graph has neither a surface nor coloured materials.</summary>
        public readonly SurfaceValues[] Surface;
        /// <summary>Three for each triangle, counter-clockwise as seen from the air.</summary>
        public readonly int[] Indices;

        internal Mesh(Native.Mesh mesh)
        {
            Origin = mesh.Origin;
            Voxel = mesh.Voxel;
            Vertices = Native.ToArray<Vertex>(mesh.Vertices, mesh.VertexCount);
            Surface = Native.ToArray<SurfaceValues>(mesh.Surface, mesh.Surface == IntPtr.Zero ? 0 : mesh.VertexCount);
            Indices = mesh.IndexSize == sizeof(int)
                ? Native.ToArray<int>(mesh.Indices, mesh.IndexCount)
                : Array.ConvertAll(Native.ToArray<ushort>(mesh.Indices, mesh.IndexCount), index => (int)index);
        }
    }

    /// <summary>The objects of one scatter layer on one piece of ground.</summary>
    public sealed class Patch
    {
        public readonly string Layer;
        public readonly Point Origin;
        public readonly ScatteredObject[] Objects;

        internal Patch(Native.Patch patch)
        {
            Layer = Native.ToText(patch.Layer);
            Origin = patch.Origin;
            Objects = Native.ToArray<ScatteredObject>(patch.Objects, patch.Count);
        }
    }

    // The structs below have the layouts of their namesakes in landform.h.

    /// <summary>A position or a direction.</summary>
    public struct Point
    {
        public double X, Y, Z;

        public Point(double x, double y, double z) => (X, Y, Z) = (x, y, z);
    }

    public struct Options
    {
        public Backend Backend;
        /// <summary>With 0 it shares the library's threads.</summary>
        public uint Threads;
        [MarshalAs(UnmanagedType.U1)] public bool Exact;
    }

    public struct Grid
    {
        public uint Width, Height;
        public double OriginX, OriginZ, Spacing;
        /// <summary>Where a graph without a height is searched for its top surface. Both may be left at 0.</summary>
        public double MinY, MaxY;
    }

    public struct Ray
    {
        public Point Origin, Direction;
        public double Reach;
    }

    public struct Hit
    {
        public Point Position, Normal;
        public double Distance;
        public byte Material;
        [MarshalAs(UnmanagedType.U1)] public bool IsHit;
    }

    /// <summary>One edit. Set only the fields that its shape and its effect use.</summary>
    public struct Brush
    {
        public Shape Shape;
        public Effect Effect;
        public Point Center;
        public double Radius;
        public Point HalfSize;
        public double RotationX, RotationY, RotationZ, RotationW;
        public Point End, FlatDirection;
        public double Smoothness;
        public Point Normal;
        public double Strength;
        public byte Material;
    }

    /// <summary>Only Reach must be set.</summary>
    public struct SceneSettings
    {
        public Point Min, Max;
        public double Voxel, Reach;
        public byte Levels;
        [MarshalAs(UnmanagedType.U1)] public bool IsWater;
        public uint MeshesPerUpdate;
    }

    public struct Viewer
    {
        public Point Position;
        public double DrawReach, ColliderReach;
    }

    public struct Vertex
    {
        public Vector3 Position, Normal;
        public uint Material;
    }

    public struct SurfaceValues
    {
        public byte Red, Green, Blue, Alpha;
        public byte Layer0, Layer1, Layer2, Layer3, Layer4, Layer5, Layer6, Layer7;
        public float WaterDepth;
    }

    public struct ScatteredObject
    {
        public ulong Id;
        public Point Position;
        public Vector3 Normal;
        public Quaternion Rotation;
        public float Scale;
    }

    /// <summary>One of the library's handles, which Dispose or the finalizer frees.</summary>
    public abstract class Handle : SafeHandle
    {
        private protected Handle() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;
    }

    internal static class Native
    {
        private const string Library = "landform_c";

        public static void Check(this Status status)
        {
            if (status != Status.Ok)
            {
                throw new LandformException(status, ToText(landform_error_message()));
            }
        }

        /// <summary>A string as the library takes it. A zero within it would cut it short in silence.</summary>
        public static byte[] Text(string text) =>
            (text ?? throw new ArgumentNullException(nameof(text))).Contains('\0')
                ? throw new ArgumentException("It has a null character.", nameof(text))
                : System.Text.Encoding.UTF8.GetBytes(text + "\0");

        public static string ToText(IntPtr text) => Marshal.PtrToStringUTF8(text) ?? "";

        public static T[] ToArray<T>(IntPtr first, nuint count) where T : struct
        {
            if (count == 0)
            {
                return Array.Empty<T>();
            }
            var bytes = new byte[(int)count * Marshal.SizeOf<T>()];
            Marshal.Copy(first, bytes, 0, bytes.Length);
            return MemoryMarshal.Cast<byte, T>(bytes).ToArray();
        }

#pragma warning disable CS0649 // The library writes these fields.
        public struct GraphInfo
        {
            public long Seed;
            public nuint ParamCount, ScatterLayerCount;
            public IntPtr Warnings;
            [MarshalAs(UnmanagedType.U1)] public bool HasWater;
        }

        public struct Param
        {
            public IntPtr Name;
            public nuint Components;
            [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public double[] Value;
        }

        public struct Ids
        {
            public IntPtr First;
            public nuint Count;

            public ulong[] ToArray() => ToArray<ulong>(First, Count);
        }

        public struct Changes
        {
            public Ids Added, Shown, Hidden, CollidersOn, CollidersOff, Removed, PatchesAdded, PatchesRemoved;
            public nuint Pending;
        }

        public struct Mesh
        {
            public Point Origin;
            public double Voxel;
            public IntPtr Vertices, Surface;
            public nuint VertexCount;
            public IntPtr Indices;
            public nuint IndexCount, IndexSize;
        }

        public struct Patch
        {
            public IntPtr Layer;
            public Point Origin;
            public IntPtr Objects;
            public nuint Count;
        }
#pragma warning restore CS0649

        [DllImport(Library)]
        public static extern IntPtr landform_error_message();

        [DllImport(Library)]
        public static extern Status landform_graph_load(byte[] path, out Graph graph);
        [DllImport(Library)]
        public static extern Status landform_graph_parse(byte[] source, IntPtr files, nuint fileCount, out Graph graph);
        [DllImport(Library)]
        public static extern Status landform_graph_free(IntPtr graph);
        [DllImport(Library)]
        public static extern Status landform_graph_info(Graph graph, out GraphInfo info);
        [DllImport(Library)]
        public static extern Status landform_graph_param(Graph graph, nuint index, out Param param);
        [DllImport(Library)]
        public static extern Status landform_graph_material_color(Graph graph, byte material, out uint color);
        [DllImport(Library)]
        public static extern Status landform_graph_set_param(
            Graph graph, byte[] name, double[] components, nuint count);
        [DllImport(Library)]
        public static extern Status landform_graph_set_seed(Graph graph, long seed);

        [DllImport(Library)]
        public static extern Status landform_generator_new(Graph graph, in Options options, out Generator generator);
        [DllImport(Library)]
        public static extern Status landform_generator_free(IntPtr generator);
        [DllImport(Library)]
        public static extern Status landform_generator_set_graph(Generator generator, Graph graph);
        [DllImport(Library)]
        public static extern Status landform_generator_heightmap(
            Generator generator, in Grid grid, [Out] float[,] heights, nuint count);
        [DllImport(Library)]
        public static extern Status landform_generator_map(
            Generator generator, byte[] node, in Grid grid, [Out] float[,] values, nuint count);
        [DllImport(Library)]
        public static extern Status landform_generator_sample(
            Generator generator, byte[] node, Point[] points, nuint count, [Out] double[] values, nuint valueCount);
        [DllImport(Library)]
        public static extern Status landform_generator_raycast(
            Generator generator, Ray[] rays, [Out] Hit[] hits, nuint count);

        [DllImport(Library)]
        public static extern Status landform_world_new(Graph graph, double voxel, in Options options, out World world);
        [DllImport(Library)]
        public static extern Status landform_world_create(
            byte[] path, Graph graph, double voxel, in Options options, out World world);
        [DllImport(Library)]
        public static extern Status landform_world_open(byte[] path, in Options options, out World world);
        [DllImport(Library)]
        public static extern Status landform_world_from_bytes(
            byte[] bytes, nuint size, in Options options, out World world);
        [DllImport(Library)]
        public static extern Status landform_world_free(IntPtr world);
        [DllImport(Library)]
        public static extern Status landform_world_snapshot(World world, out Generator generator);
        [DllImport(Library)]
        public static extern Status landform_world_graph(World world, out Graph graph);
        [DllImport(Library)]
        public static extern Status landform_world_revision(World world, out ulong revision);
        [DllImport(Library)]
        public static extern Status landform_world_apply(World world, in Brush brush);
        [DllImport(Library)]
        public static extern Status landform_world_begin_step(World world);
        [DllImport(Library)]
        public static extern Status landform_world_end_step(World world);
        [DllImport(Library)]
        public static extern Status landform_world_undo(World world, out byte wasUndone);
        [DllImport(Library)]
        public static extern Status landform_world_redo(World world, out byte wasRedone);
        [DllImport(Library)]
        public static extern Status landform_world_flush(World world);
        [DllImport(Library)]
        public static extern Status landform_world_save_as(World world, byte[] path);

        [DllImport(Library)]
        public static extern Status landform_scene_new(Generator generator, in SceneSettings settings, out Scene scene);
        [DllImport(Library)]
        public static extern Status landform_scene_free(IntPtr scene);
        [DllImport(Library)]
        public static extern Status landform_scene_show_objects(Scene scene, byte[] layer, double distance);
        [DllImport(Library)]
        public static extern Status landform_scene_update(Scene scene, Viewer[] viewers, nuint count);
        [DllImport(Library)]
        public static extern Status landform_scene_changes(Scene scene, out Changes changes);
        [DllImport(Library)]
        public static extern Status landform_scene_mesh(Scene scene, ulong id, out Mesh mesh);
        [DllImport(Library)]
        public static extern Status landform_scene_patch(Scene scene, ulong id, out Patch patch);
        [DllImport(Library)]
        public static extern Status landform_scene_is_ready(Scene scene, Point point, double reach, out byte isReady);
    }
}

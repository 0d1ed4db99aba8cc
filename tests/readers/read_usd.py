"""Prints what OpenUSD finds in a file. It runs in the readers' own environment."""

import json
import sys

from pxr import Gf, Usd, UsdGeom, UsdShade


def part(prim):
    mesh = UsdGeom.Mesh(prim)
    points, corners = mesh.GetPointsAttr().Get(), mesh.GetFaceVertexIndicesAttr().Get()
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
    surface = material.ComputeSurfaceSource()[0]
    sources = surface.GetInput("diffuseColor").GetConnectedSources()[0]
    file = sources[0].source.GetInput("file") if sources else None
    uvs = UsdGeom.PrimvarsAPI(prim).GetPrimvar("st")
    return {
        "middle": list(sum((Gf.Vec3d(points[n]) for n in corners), Gf.Vec3d()) / len(corners)),
        "triangles": len(mesh.GetFaceVertexCountsAttr().Get()),
        "subdivision": mesh.GetSubdivisionSchemeAttr().Get(),
        "texture": file.Get().resolvedPath if file else None,
        "firstUv": list(uvs.Get()[corners[0]]) if uvs else None,
        "cutOut": bool(surface.GetInput("opacityThreshold")),
    }


def instances(stage, instancer):
    now, primvars = Usd.TimeCode.Default(), UsdGeom.PrimvarsAPI(instancer)

    def matrices():
        return [
            [list(row) for row in m.GetTranspose()]
            for m in instancer.ComputeInstanceTransformsAtTime(now, now)
        ]

    prototypes = [stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
    found = {
        "ids": [str(n % 2**64) for n in instancer.GetIdsAttr().Get()],
        "matrices": matrices(),
        "props": [prototypes[n].GetCustomDataByKey("id") for n in instancer.GetProtoIndicesAttr().Get()],
        "layers": list(primvars.GetPrimvar("layer").ComputeFlattened()),
        "tints": [list(tint) for tint in primvars.GetPrimvar("displayColor").Get()],
        "parts": {prim.GetCustomDataByKey("id"): list(map(part, prim.GetChildren())) for prim in prototypes},
    }
    instancer.GetOrientationsfAttr().Clear()  # As an older reader would see it.
    return found | {"halfMatrices": matrices()}


stage = Usd.Stage.Open(sys.argv[1])
report = {
    "frame": [UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)],
    "top": [prim.GetName() for prim in stage.GetDefaultPrim().GetChildren()],
}
if instancer := UsdGeom.PointInstancer.Get(stage, "/World/Props"):
    report |= instances(stage, instancer)
print(json.dumps(report))

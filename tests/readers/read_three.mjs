// Prints what three.js finds in a .glb: for each drawn part, its instances' world matrices and colours.
import { readFileSync } from "node:fs";
import { Matrix4, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node cannot decode images, so a texture only records which one it is.
const stubTextures = (parser) => ({
  name: "stub_textures",
  loadTexture: async (index) => Object.assign(new Texture(), { name: `${parser.json.textures[index].source}` }),
});

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const gltf = await new GLTFLoader().register(stubTextures).parseAsync(bytes.buffer, "");
gltf.scene.updateMatrixWorld(true);

const parts = [];
gltf.scene.traverse((object) => {
  if (!object.isMesh) return;
  const matrices = [];
  for (let n = 0; n < (object.isInstancedMesh ? object.count : 1); n++) {
    const matrix = new Matrix4();
    if (object.isInstancedMesh) object.getMatrixAt(n, matrix);
    matrices.push(matrix.premultiply(object.matrixWorld).transpose().elements);
  }
  const { index, attributes } = object.geometry;
  const middle = new Vector3();
  for (const corner of index.array) middle.add(new Vector3().fromBufferAttribute(attributes.position, corner));
  parts.push({
    matrices,
    colours: object.instanceColor && [...object.instanceColor.array],
    middle: middle.divideScalar(index.count).toArray(),
    triangles: index.count / 3,
    textured: object.material.map !== null,
    alphaTest: object.material.alphaTest,
  });
});
console.log(JSON.stringify(parts));

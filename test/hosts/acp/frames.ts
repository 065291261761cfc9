import schema from "@agentclientprotocol/sdk/schema/v1/schema.json" with { type: "json" };
import { Ajv2020 } from "ajv/dist/2020.js";

/** ACP forbids fields of one's own outside `_meta`, and its schema does not. This closes each field that has a named type. */
function closed(key, value) {
  const close = (field) =>
    JSON.stringify(field).includes('"$ref"') ? { ...field, unevaluatedProperties: false } : field;
  if (key === "items" && value.$ref) return close(value);
  if (key !== "properties") return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, close(field)]));
}

const $defs = JSON.parse(JSON.stringify(schema.$defs), closed);
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $defs }, "acp");
for (const name of Object.keys($defs))
  ajv.addSchema({ $ref: `acp#/$defs/${name}`, unevaluatedProperties: false }, name);

function faultsIn(method, kind, value) {
  const [name] = Object.entries(schema.$defs).find(([key, each]) => each["x-method"] === method && kind.test(key)) ?? [
    method,
  ];
  return ajv.validate(name, value) ? [] : [`${name}: ${ajv.errorsText()} in ${JSON.stringify(value)}`];
}

/**
 * What is wrong with the frames that the agent sent, each checked against its own method's definition.
 * The schema's root would pass anything as an extension.
 */
export function invalidFrames(fromAgent, fromClient) {
  const methods = new Map(fromClient.filter(({ method }) => method).map(({ id, method }) => [id, method]));
  return fromAgent.flatMap(({ jsonrpc, id, method, params, result, error }) => {
    if (jsonrpc !== "2.0") return ["Not JSON-RPC"];
    if (error) return faultsIn("Error", /$^/, error);
    return method
      ? faultsIn(method, /(Request|Notification)$/, params)
      : faultsIn(methods.get(id), /Response$/, result);
  });
}

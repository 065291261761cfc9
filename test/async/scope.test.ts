import { expect, test } from "vitest";
import { Scope } from "#main/async/scope";

test("cleans up last in first out, past a failure, and at once what arrives too late", async () => {
  const [scope, ran] = [new Scope(), []];
  scope.defer(() => ran.push("first"));
  scope.defer(() => Promise.reject(new Error("Boom")));
  scope.defer(() => ran.push("taken back"))();
  scope.child().defer(() => ran.push("child"));
  await expect(scope.close()).rejects.toThrow("Boom");
  expect(ran).toEqual(["child", "first"]);

  scope.child().defer(() => ran.push("late"));
  await expect.poll(() => ran).toEqual(["child", "first", "late"]);
});

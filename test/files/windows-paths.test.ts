import { expect, test } from "vitest";
import { isDeviceName, isOnAnotherMachine, withDriveLetter } from "#main/files/windows-paths";

test("a path from Git's bash gets its drive letter back", () => {
  expect(["/c/src/a.ts", "/d", "/cd/a", "c/a"].map(withDriveLetter)).toEqual(["C:/src/a.ts", "D:/", "/cd/a", "c/a"]);
});

test("a device's name is known in any case, and with an ending", () => {
  expect(["nul", "CON.txt", "com1", "console.ts", "null"].filter(isDeviceName)).toEqual(["nul", "CON.txt", "com1"]);
});

test.each([
  [String.raw`C:\repo`, String.raw`D:\notes.md`, false],
  [String.raw`C:\repo`, String.raw`\\server\share\a`, true],
  [String.raw`C:\repo`, String.raw`\\.\pipe\a`, true],
  [String.raw`\\server\share\repo`, String.raw`\\SERVER\share`, false],
  [String.raw`\\server\share\repo`, String.raw`\\other\share\repo\a`, true],
  ["/repo", "/notes.md", false],
])("from %s, %s is on another machine: %s", (folder, path, expected) => {
  expect(isOnAnotherMachine(folder, path)).toBe(expected);
});

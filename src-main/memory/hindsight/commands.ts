import { redact } from "#main/diagnostics/redact";
import type { Handlers } from "#main/feature";
import { announce } from "../announce";
import type { Library } from "../library";
import { createMentalModel, listMentalModels, refreshMentalModel } from "./mental-models";
import { connect, listBanks, saveToken, testConnection, tokenPlace } from "./server";

/** What Settings asks of a Hindsight server. */
export function hindsightHandlers({ app, backends, outbox }: Library) {
  async function bankOf(folder: string) {
    const toolSession = await app.workspaces.open(folder);
    const { destination } = await backends.of({ toolSession });
    if (destination.backend !== "hindsight") throw new Error("Mental models need the Hindsight backend.");
    return [await connect(app, toolSession.settings), destination] as const;
  }

  return {
    "hindsight.test": async ({ folder }, { scope }) =>
      testConnection(await connect(app, await app.workspaces.settingsOf(folder)), scope.signal),
    async "hindsight.setToken"({ folder, token }) {
      await saveToken(app, await app.workspaces.settingsOf(folder), token);
      await outbox.send();
      app.events.changed("hindsight");
      announce(app);
    },
    "hindsight.token": async ({ folder }) => tokenPlace(app, await app.workspaces.settingsOf(folder)),
    "hindsight.banks": async ({ folder }, { scope }) =>
      listBanks(await connect(app, await app.workspaces.settingsOf(folder)), scope.signal),
    "hindsight.mentalModels": async ({ folder }, { scope }) =>
      listMentalModels(...(await bankOf(folder)), scope.signal),
    async "hindsight.createMentalModel"({ folder, name, question }, { scope }) {
      const model = { name: redact(name), question: redact(question) };
      await createMentalModel(...(await bankOf(folder)), model, scope.signal);
      app.events.changed("hindsight");
    },
    async "hindsight.refreshMentalModel"({ folder, id }, { scope }) {
      await refreshMentalModel(...(await bankOf(folder)), id, scope.signal);
      app.events.changed("hindsight");
    },
  } satisfies Handlers;
}

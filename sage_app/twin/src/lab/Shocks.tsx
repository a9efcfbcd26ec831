import { useState } from "react";
import { useHome } from "../shell/home";
import { adjust } from "../state/url";
import { figure, percent } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Slider } from "./Slider";
import { type Kind, shockText, sizesOf, type WhatIf } from "./whatIf";

type Wording = { type: string; action: string; text: (size: number) => string };

const KINDS: Record<Kind, Wording> = {
  close: { type: "Corridor", action: "Close a strait", text: (share) => `${percent(share)} closed` },
  cut: {
    type: "Supplier",
    action: "Cut a supplier’s exports",
    text: (mbpd) => `${figure(mbpd, 2)} mb/d cut`,
  },
  sanction: { type: "Supplier", action: "Sanction a supplier", text: () => "sanctioned" },
  outage: { type: "Port", action: "Shut a port", text: (share) => `${percent(share)} shut` },
};
const kinds = Object.keys(KINDS) as Kind[];
const STEP = 0.05;

export function Shocks({ whatIf }: { whatIf: WhatIf }) {
  const { network, placesOf, nameOf } = useHome();
  const [picked, pick] = useState("");
  const largest = (kind: Kind, id: string) =>
    kind === "cut" ? (network.places.find((place) => place.entity_id === id)?.capacity_mbpd ?? 0) : 1;

  function set(kind: Kind, id: string, size: number | null) {
    const sizes = Object.entries({ ...sizesOf(whatIf[kind]), [id]: size });
    adjust({
      [kind]: sizes.flatMap(([id, size]) => (size === null ? [] : shockText(kind, id, size))).join(","),
    });
  }

  function add() {
    const [kind, id] = picked.split(" ") as [Kind, string];
    set(kind, id, largest(kind, id));
    pick("");
  }

  function shock(kind: Kind, id: string, size: number) {
    const [label, text] = [nameOf(id), KINDS[kind].text(size)];
    const remove = <IconButton icon="close" label={`Remove ${label}`} onClick={() => set(kind, id, null)} />;
    return kind === "sanction" ? (
      <div className="row dial" key={kind + id}>
        <span className="grow">{label}</span> <b>{text}</b> {remove}
      </div>
    ) : (
      <Slider
        key={kind + id}
        {...{ label, text }}
        value={size}
        range={[0, largest(kind, id), STEP]}
        onChange={(size) => set(kind, id, size)}
      >
        {remove}
      </Slider>
    );
  }

  return (
    <>
      <div className="row">
        <select
          className="grow"
          aria-label="Shock"
          value={picked}
          onChange={(event) => pick(event.target.value)}
        >
          <option value="">Choose a shock…</option>
          {kinds.map((kind) => (
            <optgroup key={kind} label={KINDS[kind].action}>
              {placesOf(KINDS[kind].type).map(({ entity_id, name }) => (
                <option
                  key={entity_id}
                  value={`${kind} ${entity_id}`}
                  disabled={entity_id in sizesOf(whatIf[kind])}
                >
                  {name}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
        <button aria-disabled={!picked} onClick={() => picked && add()}>
          Add
        </button>
      </div>
      {kinds.flatMap((kind) =>
        Object.entries(sizesOf(whatIf[kind])).map(([id, size]) => shock(kind, id, size)),
      )}
    </>
  );
}

import { joinPaths } from '@veranda/krm';
import { type Chart, VALUES_FILE } from './chart';

const BAD_VALUES = /((?:error unpacking subchart \d+ in \S+: )*)cannot load values\.yaml: .*?yaml: line (\d+):/;

/** Helm names a file by the names of the charts that hold it. This names it by its folder, where `chart` lies in `folder`. */
export function withFilesPlaced(complaint: string, chart: Chart, folder: string): string {
  const placed = (inner: string, file: string): string => joinPaths(folder, chart.subcharts.get(inner) ?? inner, file);
  return complaint
    .replace(/([^\s("/]+)\/((?:charts\/[^\s/]+\/)*)templates\//g, (written, name: string, inner: string) =>
      name === chart.name ? `${placed(inner, 'templates')}/` : written,
    )
    .replace(BAD_VALUES, (_written, above: string, line: string) => {
      const inner = above.replace(/error unpacking subchart (\d+) in \S+: /g, 'charts/$1/');
      return `${placed(inner, VALUES_FILE)}:${line}:`;
    });
}

import { Modal, Table, Text, UnstyledButton } from '@mantine/core';
import type { Repository } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { DeliveryTag } from '../catalog/delivery-tag';
import { TimeAgo } from '../ui';

/** How a deployment repository reaches the clusters, in a word, with each object's state behind it. */
export function DeliveriesButton({ repository: { name, deliveries } }: { repository: Repository }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (deliveries.length === 0) return null;
  return (
    <>
      <UnstyledButton aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <DeliveryTag deliveries={deliveries} />
      </UnstyledButton>
      {/* React passes a dialog's clicks up to the table row, which would follow its link. */}
      <Modal
        opened={isOpen}
        title={`Delivery of ${name}`}
        size={900}
        onClose={() => setOpen(false)}
        onClick={(event) => event.stopPropagation()}
      >
        <Table verticalSpacing={6}>
          <Table.Thead>
            <Table.Tr>
              {['Object', 'Cluster', 'Folder', 'Commit', 'Health', 'State'].map((title) => (
                <Table.Th key={title}>{title}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {deliveries.map((delivery) => {
              const { cluster, tool, object, path, commit, health, message, error, checkedAt } = delivery;
              return (
                <Table.Tr key={`${cluster} ${object} ${path}`}>
                  <Table.Td>
                    {tool} {object}
                    <Text size="xs" c="var(--text-dim)" style={{ overflowWrap: 'anywhere' }}>
                      {error ? (
                        <>
                          Last seen <TimeAgo at={checkedAt} />. {error}
                        </>
                      ) : (
                        message
                      )}
                    </Text>
                  </Table.Td>
                  <Table.Td>{cluster}</Table.Td>
                  <Table.Td>
                    <code>/{path}</code>
                  </Table.Td>
                  <Table.Td>
                    <code>{commit.slice(0, 7)}</code>
                  </Table.Td>
                  <Table.Td tt="capitalize">{health}</Table.Td>
                  <Table.Td>
                    <DeliveryTag deliveries={[delivery]} />
                  </Table.Td>
                </Table.Tr>
              );
            })}
          </Table.Tbody>
        </Table>
      </Modal>
    </>
  );
}
